#include "run/store/store.hpp"

#include <fcntl.h>

#include "core/base/error.hpp"
#include "core/state/codec.hpp"
#include "machine/system/mounts.hpp"
#include "machine/system/tree.hpp"

namespace bootsift {
namespace {

fs::path reserve_file(const Machine& machine) { return machine.state_directory() / "reserve"; }

/// Tries once more after freeing the reserve, if the disk is full.
template <typename Action>
auto with_reserve(const Machine& machine, Action action) {
  try {
    return action();
  } catch (const Error&) {
    if (free_space(machine.state_directory()) > mebibyte || ::unlink(reserve_file(machine).c_str()) != 0) {
      throw;
    }
    return action();
  }
}

void mark_as_current(const Database& database) {
  database.execute(fmt::format("PRAGMA user_version = {}", Store::current_format).c_str());
}

}  // namespace

fs::path state_file(const Machine& machine) { return machine.state_directory() / "state.db"; }
fs::path progress_directory(const Machine& machine) { return machine.state_directory() / "progress"; }
fs::path lock_file(const Machine& machine) { return machine.state_directory() / "lock"; }

Store::Store(const Machine& machine) : machine_(machine), database_(state_file(machine)) {
  if (format() > current_format) {
    throw Error("{} is in format {}, from a newer bootsift; this one reads format {}. Upgrade bootsift.",
                state_file(machine).string(), format(), current_format);
  }
}

int Store::format() const { return static_cast<int>(database_.integer("PRAGMA user_version")); }

void Store::upgrade() {
  // A copy, since anyone could open the old file, and may still hold it open or locked.
  const fs::path copy = machine_.state_directory() / "state.db-new";
  for (const char* const ending : {"", "-journal", "-wal", "-shm"}) {
    remove_file(copy.string() + ending);
  }
  write_file(copy, "", 0600);
  database_.execute("VACUUM INTO ?", {copy.string()});
  {
    const Database upgraded(copy);
    upgraded.use_write_ahead_log();
    mark_as_current(upgraded);
  }
  rename_file(copy, state_file(machine_));
}

std::optional<Store> Store::open(const Machine& machine) {
  if (::access(state_file(machine).c_str(), F_OK) != 0) {
    if (errno == EACCES) {
      throw system_failure("read", state_file(machine).string());
    }
    return std::nullopt;
  }
  const Store store = with_reserve(machine, [&] { return Store(machine); });
  return store.format() == 0 ? std::nullopt : std::optional(store);
}

Store Store::create(const Machine& machine) {
  make_directory(machine.state_directory());
  require_private(machine.state_directory());
  if (!is_present(state_file(machine))) {
    open_file(state_file(machine), O_WRONLY | O_CREAT, 0600);
  }
  Store store(machine);
  const Database& database = store.database_;
  if (store.format() == 0) {
    database.use_write_ahead_log();
  }
  database.transaction([&] {
    if (database.integer("PRAGMA user_version") == 0) {
      database.execute("CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT)");
      database.execute(
          "CREATE TABLE events (run INTEGER NOT NULL, number INTEGER NOT NULL, time INTEGER NOT NULL, "
          "name TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (run, number)) WITHOUT ROWID");
      mark_as_current(database);
    }
  });
  return store;
}

void Store::remove(int run) {
  database_.transaction([&] {
    database_.execute("DELETE FROM events WHERE run = ?", {run});
    database_.execute("DELETE FROM runs WHERE id = ?", {run});
  });
  remove_file(progress_directory(machine_) / std::to_string(run));
  remove_tree(directory(run));
}

int Store::add(const RunSpec& spec, const StoredPlan& plan, const RunFiles& files) {
  int run = 0;
  database_.transaction([&] {
    // A directory can outlive its events, if a damaged state file was moved away.
    do {
      database_.execute("DELETE FROM runs WHERE id = ?", {run});
      database_.execute("INSERT INTO runs DEFAULT VALUES");
      run = static_cast<int>(database_.integer("SELECT last_insert_rowid()"));
    } while (is_present(directory(run)));
    const Reader reader = spec.reader;
    if (make_run_directory(directory(run), reader) && reader) {
      write_private_file(EventCopy(directory(run)).file(), "", reader);
    }
    write_private_file(directory(run) / "plan.toml", files.plan_text, reader);
    write_private_file(directory(run) / "plan.json", encode_plan(plan), reader);
    for (const auto& [name, content] : files.inputs) {
      write_file(directory(run) / "inputs" / name, content);
    }
    insert(run, event::Queued{spec}, wall_clock());
  });
  update_copy(run, true);
  publish(load(run));
  return run;
}

void Store::insert(int run, const Event& event, Timestamp time) {
  database_.execute(
      "INSERT INTO events VALUES (?1, (SELECT coalesce(max(number), 0) + 1 FROM events WHERE run = ?1), "
      "?2, ?3, ?4)",
      {run, time.time_since_epoch().count(), event_name(event), encode_event(event)});
}

void Store::append(int run, const Event& event, Timestamp time) {
  with_reserve(machine_, [&] { insert(run, event, time); });
  update_copy(run, is_milestone(event));
}

void Store::update_copy(int run, bool durably) {
  EventCopy& copy = copies_.try_emplace(run, directory(run)).first->second;
  try {
    if (is_present(copy.file())) {
      copy.catch_up(database_, run, durably);
    }
  } catch (const std::exception&) {
    return;  // The next event catches up.
  }
}

void Store::publish(const State& state) {
  try {
    write_if_changed(progress_directory(machine_) / std::to_string(state.id),
                     encode_progress(progress_of(state)));
  } catch (const Error&) {
    return;
  }
}

void Store::reserve_space() const {
  if (!is_present(reserve_file(machine_))) {
    write_file(reserve_file(machine_), std::string(mebibyte, '.'), 0600);
  }
}

std::vector<int> Store::select_runs(const char* sql) const {
  std::vector<int> found;
  database_.execute(sql, {},
                    [&](const Database::Row& row) { found.push_back(static_cast<int>(row.integer(0))); });
  return found;
}

std::vector<int> Store::runs() const { return select_runs("SELECT id FROM runs ORDER BY id"); }

std::vector<int> Store::queue() const {
  return select_runs(
      "SELECT id FROM runs WHERE (SELECT name FROM events WHERE run = id AND name != 'warned' "
      "ORDER BY number DESC LIMIT 1) != 'closed' ORDER BY id");
}

State Store::load(int run) const {
  State state{.id = run};
  std::int64_t count = 0;
  database_.execute(
      "SELECT number, time, name, body FROM events WHERE run = ? ORDER BY number", {run},
      [&](const Database::Row& row) {
        try {
          if (row.integer(0) != ++count) {
            throw Error("it is missing");
          }
          apply(state, decode_event(row.text(2), row.text(3)), Timestamp(Duration(row.integer(1))));
        } catch (const std::exception& error) {
          throw Error(
              "the state file {} is damaged at event {} of run {}: {}. Run `bootsift abort` to disarm.",
              state_file(machine_).string(), count, run, error.what());
        }
      });
  if (count == 0) {
    throw InputError("there is no run {}. `bootsift runs` lists them.", run);
  }
  return state;
}

StoredPlan Store::load_plan(const State& state) const {
  const int run = state.id;
  const fs::path file = directory(run) / "plan.json";
  for (const auto& part : {machine_.state_directory(), state_file(machine_), directory(run).parent_path(),
                           directory(run), file}) {
    require_private(part);
  }
  const std::string text = read_file(file);
  try {
    return decode_plan(text, state.spec);
  } catch (const std::exception& error) {
    throw Error("{} is damaged: {}. Run `bootsift abort`, and start the plan again.", file.string(),
                error.what());
  }
}

}  // namespace bootsift

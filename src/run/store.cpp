#include "run/store.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "run/codec.hpp"
#include "system/error.hpp"
#include "system/mounts.hpp"

namespace bootsift {
namespace {

constexpr int stored_format = 1;

fs::path reserve_file(const Machine& machine) { return machine.state_directory() / "reserve"; }
fs::path state_file(const Machine& machine) { return machine.state_directory() / "state.db"; }

}  // namespace

fs::path run_directory(const Machine& machine, int run) {
  return machine.state_directory() / "runs" / std::to_string(run);
}

fs::path build_log(const fs::path& run_directory, std::size_t config) {
  return run_directory / "output" / fmt::format("build-{}.log", config + 1);
}

fs::path lock_file(const Machine& machine) { return machine.state_directory() / "lock"; }

Store::Store(const Machine& machine) : machine_(machine), database_(state_file(machine)) {
  if (const auto format = database_.integer("PRAGMA user_version"); format > stored_format) {
    throw Error("{} is in format {}, from a newer bootsift; this one reads format {}. Upgrade bootsift.",
                state_file(machine).string(), format, stored_format);
  }
}

std::optional<Store> Store::open(const Machine& machine) {
  if (::access(state_file(machine).c_str(), F_OK) != 0) {
    if (errno == EACCES) {
      throw system_failure("read", state_file(machine).string());
    }
    return std::nullopt;
  }
  Store store(machine);
  return store.database_.integer("PRAGMA user_version") == 0 ? std::nullopt : std::optional(store);
}

Store Store::create(const Machine& machine) {
  make_directory(machine.state_directory());
  require_private(machine.state_directory());
  if (!is_present(state_file(machine))) {
    // Readable by all whatever the umask, since `status` and `report` need no root.
    ::fchmod(open_file(state_file(machine), O_WRONLY | O_CREAT).get(), 0644);
  }
  Store store(machine);
  const Database& database = store.database_;
  database.transaction([&] {
    if (database.integer("PRAGMA user_version") == 0) {
      database.execute("CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT)");
      database.execute(
          "CREATE TABLE events (run INTEGER NOT NULL, number INTEGER NOT NULL, time INTEGER NOT NULL, "
          "name TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (run, number)) WITHOUT ROWID");
      database.execute(fmt::format("PRAGMA user_version = {}", stored_format).c_str());
    }
  });
  return store;
}

void Store::remove(int run) {
  database_.transaction([&] {
    database_.execute("DELETE FROM events WHERE run = ?", {run});
    database_.execute("DELETE FROM runs WHERE id = ?", {run});
  });
  remove_path(directory(run));
}

std::string Store::version(const Machine& machine) {
  // SQLite's file header holds a count of its changes.
  return is_present(state_file(machine)) ? read_part(state_file(machine), 0, 100) : "";
}

int Store::add(const Proposal& proposal, const Plan& plan, std::string_view plan_text) {
  int run = 0;
  database_.transaction([&] {
    // A directory can outlive its events, if a damaged state file was moved away.
    do {
      database_.execute("DELETE FROM runs WHERE id = ?", {run});
      database_.execute("INSERT INTO runs DEFAULT VALUES");
      run = static_cast<int>(database_.integer("SELECT last_insert_rowid()"));
    } while (is_present(directory(run)));
    // A plan can hold passwords and tokens.
    write_file(directory(run) / "plan.toml", plan_text, 0600);
    write_file(directory(run) / "plan.json", encode_plan(plan), 0600);
    for (const auto& [name, content] : proposal.inputs) {
      write_file(directory(run) / "inputs" / name, content, 0600);
    }
    append(run, event::Queued{proposal.spec}, wall_clock());
  });
  return run;
}

void Store::append(int run, const Event& event, Timestamp time) {
  const std::string body = encode_event(event);
  const auto insert = [&] {
    database_.execute(
        "INSERT INTO events VALUES (?1, (SELECT coalesce(max(number), 0) + 1 FROM events WHERE run = ?1), "
        "?2, ?3, ?4)",
        {run, time.time_since_epoch().count(), event_name(event), body});
  };
  try {
    insert();
  } catch (const Error&) {
    if (std::holds_alternative<event::Queued>(event) || free_space(machine_.state_directory()) > mebibyte ||
        ::unlink(reserve_file(machine_).c_str()) != 0) {
      throw;
    }
    insert();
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
      "SELECT id FROM runs WHERE (SELECT name FROM events WHERE run = id ORDER BY number DESC LIMIT 1) != "
      "'closed' ORDER BY id");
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

Plan Store::load_plan(int run) const {
  const fs::path file = directory(run) / "plan.json";
  for (const auto& part : {machine_.state_directory(), state_file(machine_), directory(run).parent_path(),
                           directory(run), file}) {
    require_private(part);
  }
  const std::string text = read_file(file);
  try {
    return decode_plan(text);
  } catch (const std::exception& error) {
    throw Error("{} is damaged: {}. Run `bootsift abort`, and start the plan again.", file.string(),
                error.what());
  }
}

}  // namespace bootsift

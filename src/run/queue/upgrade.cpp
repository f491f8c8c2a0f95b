#include "run/queue/upgrade.hpp"

#include <sys/stat.h>

#include "core/base/error.hpp"
#include "machine/boot/service.hpp"
#include "machine/kbuild/kept_kernels.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/loaders/staging.hpp"
#include "machine/system/lock.hpp"
#include "run/queue/rescue.hpp"
#include "run/store/store.hpp"

namespace bootsift {
namespace {

std::optional<uid_t> owner_of(const fs::path& path) {
  struct stat status{};
  return ::lstat(path.c_str(), &status) == 0 ? std::optional(status.st_uid) : std::nullopt;
}

/// What another user could have changed stays as it is, and so stays refused.
bool close_if_open(const fs::path& path, Reader reader = std::nullopt, Passage passage = Passage::closed) {
  if (!is_readable_by_others(path)) {
    return false;
  }
  const fs::perms writing = fs::status(path).permissions() & (fs::group_write | fs::others_write);
  restrict_to(path, reader, passage);
  if (writing != fs::no_perms) {
    fs::permissions(path, fs::add_perms | writing);
  }
  return true;
}

/// A server that runs as another user, such as PostgreSQL, keeps its way to the files that it owns.
Reader server_user(const fs::path& scratch) {
  for (const auto& entry : list_directory(scratch)) {
    if (owner_of(entry) != owner_of(scratch)) {
      return owner_of(entry);
    }
  }
  return std::nullopt;
}

bool close_run(const fs::path& run) {
  if (!is_readable_by_others(run)) {
    return false;
  }
  for (const auto& scratch : list_directory(run / "scratch")) {
    close_if_open(scratch, server_user(scratch));
  }
  for (const auto& entry : list_directory(run)) {
    close_if_open(entry, std::nullopt, entry.filename() == "scratch" ? Passage::open : Passage::closed);
  }
  return close_if_open(run, std::nullopt, Passage::open);
}

bool close_all(const Machine& machine) {
  const fs::path top = machine.state_directory();
  std::vector<fs::path> paths = marked_module_directories(machine);
  for (const char* const name :
       {"state.db", "state.db-journal", "home-line", "lent-cmdline", "crash-records"}) {
    paths.push_back(top / name);
  }
  for (const char* const name : {"kernels", "build", "adopted"}) {
    const auto entries = list_directory(top / name);
    paths.insert(paths.end(), entries.begin(), entries.end());
  }
  bool closed_any = false;
  for (const auto& path : paths) {
    closed_any = close_if_open(path) || closed_any;
  }
  for (const auto& run : list_directory(top / "runs")) {
    closed_any = close_run(run) || closed_any;
  }
  return closed_any;
}

/// Format 1 kept no record of what it had put among the owner's files. With a run under way, it had put its
/// own in each of these places.
void record_what_was_made(const Machine& machine, const Store& store) {
  if (const auto waiting = store.queue(); !waiting.empty()) {
    Service(machine, store.load_plan(store.load(waiting.front())).boot).seal_existing_files();
  }
  if (const auto ticket = read_ticket(machine);
      ticket && !is_among(ticket->boot.method, {Method::command, Method::kexec})) {
    for (const auto& partition : boot_partitions(machine)) {
      Staging(machine, partition).list_existing_copies();
    }
  }
}

void convert_state_file(const Machine& machine) {
  const auto is_old = [](const std::optional<Store>& store) {
    return store && store->format() < Store::current_format;
  };
  if (!is_old(Store::open(machine))) {
    return;
  }
  const auto lock = Lock::take(lock_file(machine));
  auto store = Store::open(machine);
  if (!lock || !is_old(store)) {
    return;
  }
  record_what_was_made(machine, *store);
  for (const int run : store->runs()) {
    try {
      store->publish(store->load(run));
    } catch (const Error&) {
      continue;  // A damaged run is carried over as it is.
    }
  }
  store->upgrade();
}

}  // namespace

bool upgrade_state(const Machine& machine) {
  if (owner_of(machine.state_directory()) != ::geteuid()) {
    return false;
  }
  bool closed_any = false;
  try {
    closed_any = close_all(machine);
    require_private(machine.state_directory());
    require_private(state_file(machine));
    convert_state_file(machine);
  } catch (const std::exception&) {
    return closed_any;  // The command itself will meet the fault, and must still be able to disarm.
  }
  return closed_any;
}

}  // namespace bootsift

#include "machine/boot/last_words.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <ranges>

#include "core/base/secrets.hpp"
#include "core/kernel/trial_line.hpp"
#include "machine/system/process.hpp"

namespace bootsift {
namespace {

constexpr std::size_t lines_shown = 12;

fs::path known_records_file(const Machine& machine) { return machine.state_directory() / "crash-records"; }

void add_records(const fs::path& directory, int depth, std::map<fs::path, std::string>& records) {
  for (const auto& entry : list_directory(directory)) {
    if (entry.filename().string().starts_with("dmesg-")) {
      records[entry] = read_fact(entry).value_or("");
    } else if (depth > 0) {
      add_records(entry, depth - 1, records);
    }
  }
}

/// systemd moves the records from the first place to the second, early in the boot.
std::map<fs::path, std::string> crash_records(const Machine& machine) {
  std::map<fs::path, std::string> records;
  add_records(machine.path("/sys/fs/pstore"), 0, records);
  add_records(machine.path("/var/lib/systemd/pstore"), 2, records);
  return records;
}

/// With kdump loaded, a panic leaves its log beside the dump and nothing in pstore.
std::string dumped_log_of(const Machine& machine, const std::string& marker) {
  for (const auto& file : expand_glob(machine.path("/var/crash") / "*/*dmesg*")) {
    if (std::string log = read_fact(file).value_or("");
        is_one_of(fmt::format("{}={}", marker_name, marker), split(log))) {
      return log;
    }
  }
  return "";
}

/// The previous boot may be an older one, if the trial never reached the journal.
std::string journal_of(const Machine& machine, const std::string& marker) {
  if (!machine.is_real() || !find_program("journalctl")) {
    return "";
  }
  const Outcome kernel_log = run(tool({"journalctl", "--boot=-1", "--dmesg", "--quiet", "--output=cat"}));
  if (!contains(kernel_log.output, marker)) {
    return "";
  }
  return run(tool({"journalctl", "--boot=-1", "--quiet", "--lines=1000", "--output=cat"})).output;
}

/// What follows a panic is a stack trace, which says less than what led up to it. On the way to emergency
/// mode, systemd buries the cause under the units that it stops, so only its complaints are shown.
std::string telling_part(const std::string& log) {
  const auto panic = log.find("Kernel panic");
  const auto emergency = panic == std::string::npos ? log.find("Emergency Mode") : std::string::npos;
  Strings lines = split(log.substr(0, log.find('\n', std::min(panic, emergency))), "\n");
  if (emergency != std::string::npos) {
    const Strings signs{"fail", "error", "unknown", "timed out", "mount:", "fsck", "emergency mode"};
    std::erase_if(lines, [&](const std::string& line) {
      return std::ranges::none_of(signs, [&](const auto& sign) { return contains(lower_case(line), sign); });
    });
  }
  return printable(last_lines(join(lines, "\n"), lines_shown));
}

}  // namespace

void note_crash_records(const Machine& machine) {
  Strings digests;
  for (const auto& [file, text] : crash_records(machine)) {
    digests.push_back(digest(text));
  }
  if (const std::string known = join(digests, "\n");
      known != read_fact(known_records_file(machine)).value_or("")) {
    write_file(known_records_file(machine), known, 0600);
  }
}

std::string take_last_words(const Machine& machine, const std::string& marker, const fs::path& copy) {
  const std::string known = read_fact(known_records_file(machine)).value_or("");
  auto records = crash_records(machine);
  std::erase_if(records, [&](const auto& record) { return contains(known, digest(record.second)); });
  std::string log;
  // Part 1 is the end of the log.
  for (const auto& [file, text] : std::views::reverse(records)) {
    log += text + "\n";
  }
  if (log.empty()) {
    log = dumped_log_of(machine, marker);
  }
  if (log.empty()) {
    log = journal_of(machine, marker);
  }
  if (!log.empty()) {
    write_file(copy, log);
  }
  for (const auto& [file, text] : records) {
    if (is_within(file, machine.path("/sys/fs/pstore"))) {
      ::unlink(file.c_str());
    }
  }
  return telling_part(mask_secrets(log));
}

}  // namespace bootsift

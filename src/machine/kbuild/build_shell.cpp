#include "machine/kbuild/build_shell.hpp"

#include <fcntl.h>

#include "machine/kbuild/disk_watch.hpp"
#include "machine/plan/shell.hpp"

namespace bootsift {
namespace {

/// make's last lines only say that it failed. The first error says why.
std::string first_error(const Outcome& outcome, const Command& command) {
  for (const auto& line : split(fit_to_quote(outcome.errors + "\n" + outcome.output, command), "\n")) {
    if (contains(lower_case(line), "error:") || contains(line, "undefined reference")) {
      return "failed: " + printable(line.substr(0, 300));
    }
  }
  return outcome.describe();
}

std::vector<fs::path> directories_written_by(const Command& command) {
  Variables environment = command.environment;
  if (environment["TMPDIR"].empty()) {
    environment["TMPDIR"] = "/tmp";
  }
  std::vector<fs::path> directories{command.directory};
  for (const char* const name : {"BOOTSIFT_OBJECTS", "BOOTSIFT_OUT", "CCACHE_DIR", "TMPDIR"}) {
    directories.push_back(fs::absolute(environment[name], command.directory));
  }
  return directories;
}

}  // namespace

BuildShell::BuildShell(Origin origin, fs::path log, Duration limit)
    : origin_(std::move(origin)), log_name_(std::move(log)), limit_(limit) {
  make_directory(log_name_.parent_path());
  log_ = open_file(log_name_, O_WRONLY | O_CREAT | O_APPEND);
}

std::string BuildShell::run_step(std::string_view what, const std::string& script) {
  constexpr std::uint64_t longest_log = 64 * mebibyte;
  write_all(log_, fmt::format("bootsift: {}\n", what), log_name_);
  Command command = plan_command(origin_, script, variables, limit_ - stopwatch_.elapsed());
  command.on_output = [&](Stream /*stream*/, std::string_view bytes) {
    logged_ += bytes.size();
    if (logged_ < longest_log) {
      write_all(log_, bytes, log_name_);
    }
  };
  const DiskWatch disks(directories_written_by(command));
  const Outcome outcome = run(command);
  if (outcome.end == Outcome::End::timed_out) {
    throw BuildTimeout("{} {}", what, outcome.describe());
  }
  if (!outcome.succeeded()) {
    if (disks.saw_full_disk()) {
      throw Error(
          "the disk filled up while {}. Free some space, as with `bootsift clean`, and run `bootsift "
          "continue`.",
          what);
    }
    throw BuildFault("{} {}", what, first_error(outcome, command));
  }
  return trim(outcome.output);
}

}  // namespace bootsift

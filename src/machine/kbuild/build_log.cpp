#include "machine/kbuild/build_log.hpp"

#include <fcntl.h>

#include "core/kernel/build_log.hpp"

namespace bootsift {
namespace {

/// ssh exits with 255 if it cannot connect. A shell exits with 126 or 127 if it cannot run a program.
bool could_not_start(const Outcome& outcome) {
  return outcome.end == Outcome::End::exited &&
         (outcome.code == 255 || outcome.code == 126 || outcome.code == 127);
}

BuildFault fault_of(std::string_view what, const Outcome& outcome, const Command& command) {
  constexpr std::size_t longest_quote = 300;
  if (could_not_start(outcome)) {
    return {BuildBlame::builder, "{} {}", what, outcome.describe()};
  }
  const auto error = first_build_error(fit_to_quote(outcome.errors + "\n" + outcome.output, command));
  if (!error) {
    return {BuildBlame::unknown, "{} {}", what, outcome.describe()};
  }
  const bool is_plain = error->is_in_source && outcome.end == Outcome::End::exited;
  return {is_plain ? BuildBlame::source : BuildBlame::unknown, "{} failed: {}", what,
          printable(error->line.substr(0, longest_quote))};
}

}  // namespace

BuildLog::BuildLog(fs::path file, Duration limit) : name_(std::move(file)), limit_(limit) {
  make_directory(name_.parent_path());
  file_ = open_file(name_, O_WRONLY | O_CREAT | O_APPEND);
}

void BuildLog::note(std::string_view text) { write_all(file_, fmt::format("bootsift: {}\n", text), name_); }

void BuildLog::run_step(std::string_view what, Command command) {
  constexpr std::uint64_t longest_log = 64 * mebibyte;
  note(what);
  command.timeout = limit_ - stopwatch_.elapsed();
  command.on_output = [this, taker = command.on_output](Stream stream, std::string_view bytes) {
    if (taker && stream == Stream::output) {
      taker(stream, bytes);
      return;
    }
    logged_ += bytes.size();
    if (logged_ < longest_log) {
      write_all(file_, bytes, name_);
    }
  };
  const Outcome outcome = run(command);
  if (outcome.end == Outcome::End::timed_out) {
    throw BuildTimeout(BuildBlame::unknown, "{} {}", what, outcome.describe());
  }
  if (!outcome.succeeded()) {
    throw fault_of(what, outcome, command);
  }
}

}  // namespace bootsift

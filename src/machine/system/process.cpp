#include "machine/system/process.hpp"

#include <fcntl.h>

#include <cstdlib>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/secrets.hpp"
#include "machine/system/capture.hpp"
#include "machine/system/process_tree.hpp"
#include "machine/system/running_command.hpp"
#include "machine/system/signals.hpp"

namespace bootsift {
namespace {

/// A background process that still holds the pipe would die of SIGPIPE if it were simply closed.
void keep_draining(const Descriptor& reader, const Descriptor& nowhere) {
  if (reader) {
    ::fcntl(reader.get(), F_SETFL, 0);
    const Command cat = tool({"cat"});
    const RunningCommand drain(cat, {reader.get(), nowhere.get(), nowhere.get()});
  }
}

std::string last_words_of(const Outcome& outcome, const Command& command) {
  const std::string& printed = trim(outcome.errors).empty() ? outcome.output : outcome.errors;
  const std::string lines = last_lines(fit_to_quote(printed, command), 2);
  return replace_all(printable(lines), "\n", " / ");
}

/// The lines of a command of the form `sh -c SCRIPT`. Any other has none.
Strings script_lines(const Command& command) {
  const bool is_script = command.arguments.size() > 2 && command.arguments[1] == "-c";
  return is_script ? split(command.arguments[2], "\n") : Strings{};
}

}  // namespace

std::string Outcome::describe() const {
  std::string text = fmt::format("exited with status {}", code);
  if (end == End::signalled) {
    text = fmt::format("was killed by signal {} ({})", code, ::strsignal(code));
  } else if (end == End::timed_out) {
    text = "timed out after " + format_duration(Duration(static_cast<Duration::rep>(elapsed * 1000)));
  }
  return last_words.empty() ? text : text + ": " + last_words;
}

Outcome run(const Command& command) {
  catch_child_signals();
  ProcessScope processes;
  const Descriptor nowhere = open_file("/dev/null", O_RDWR);
  Capture output(Stream::output, command);
  Capture errors(Stream::errors, command);
  const Descriptor input = open_file(command.input, O_RDONLY);
  RunningCommand running(command, {input.get(), output.pipe.writer.get(), errors.pipe.writer.get()});
  // The writing ends stay open until the child is gone, so that its closing them wakes nobody.
  Outcome outcome = running.wait(output, errors);
  output.pipe.writer.close();
  errors.pipe.writer.close();
  outcome.output = output.finish();
  outcome.errors = errors.finish();
  if (!outcome.succeeded()) {
    outcome.last_words = last_words_of(outcome, command);
  }
  if (command.leave_background && outcome.end != Outcome::End::timed_out) {
    keep_draining(output.pipe.reader, nowhere);
    keep_draining(errors.pipe.reader, nowhere);
    processes.release();
  }
  return outcome;
}

std::string fit_to_quote(std::string_view printed, const Command& command) {
  // Shorter pieces would match by chance.
  constexpr std::size_t shortest_secret = 4;
  constexpr std::size_t shortest_command = 12;
  Strings lines = lines_of(printed);
  std::erase_if(lines,
                [](const std::string& line) { return line.starts_with("+ ") || line.starts_with("++ "); });
  std::string text = join(lines, "");
  for (const auto& line : script_lines(command)) {
    if (const std::string piece = trim(line); piece.size() >= shortest_command && contains(piece, " ")) {
      text = replace_all(text, piece, "(the command)");
    }
  }
  for (const auto& [name, value] : command.environment) {
    if (is_secret_name(name) && value.size() >= shortest_secret) {
      text = replace_all(text, value, secret_mask);
    }
  }
  return mask_secrets(text);
}

Outcome run_checked(const Command& command, std::string_view what) {
  Outcome outcome = run(command);
  if (!outcome.succeeded()) {
    throw Error("{} {}", what, outcome.describe());
  }
  return outcome;
}

Command tool(Strings arguments) {
  return {.arguments = std::move(arguments),
          .environment = {{"PATH", system_search_path()}, {"LC_ALL", "C"}},
          .timeout = 5min,
          .uninterruptible = true};
}

std::string system_search_path() {
  const std::string system = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
  const char* const inherited = std::getenv("PATH");
  return inherited == nullptr ? system : system + ":" + inherited;
}

std::optional<fs::path> find_program(const std::string& name, const std::string& search_path) {
  if (contains(name, "/")) {
    return is_runnable(name) ? std::optional<fs::path>(name) : std::nullopt;
  }
  for (const auto& directory : split(search_path, ":")) {
    fs::path program = fs::path(directory) / name;
    if (is_runnable(program)) {
      return program;
    }
  }
  return std::nullopt;
}

}  // namespace bootsift

#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "core/base/error.hpp"
#include "report/writers/text_width.hpp"

namespace bootsift {
namespace {

/// A full disk or a lost terminal must not stop a run.
void write_errors(const std::string& text) {
  [[maybe_unused]] const auto written = std::fwrite(text.data(), 1, text.size(), stderr);
}

/// As the terminal's escape sequences number them.
enum class Colour { red = 31, yellow = 33, usual = 39 };

void labelled(std::string_view label, Colour colour, std::string_view message) {
  const char* const no_colour = std::getenv("NO_COLOR");
  const bool coloured = ::isatty(STDERR_FILENO) != 0 && (no_colour == nullptr || *no_colour == '\0');
  write_errors(fmt::format(
      "{} {}\n",
      coloured ? fmt::format("\033[1;{}m{}\033[0m", static_cast<int>(colour), label) : std::string(label),
      printable(message)));
}

}  // namespace

void print_raw(std::string_view text) {
  if (std::fwrite(std::to_address(text.begin()), 1, text.size(), stdout) != text.size() ||
      std::fflush(stdout) != 0) {
    throw system_failure("write", "standard output");
  }
}

void print(std::string_view text) { print_raw(printable(text)); }
void tell(std::string_view text) { write_errors(printable(text)); }
void say(std::string_view message) { labelled("bootsift:", Colour::usual, message); }
void warn(std::string_view message) { labelled("warning:", Colour::yellow, message); }
void complain(std::string_view message) { labelled("error:", Colour::red, message); }

std::optional<std::size_t> terminal_width() {
  winsize size{};
  if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) {
    return std::nullopt;
  }
  constexpr std::size_t usual_width = 80;
  // A serial console does not know its size.
  return size.ws_col == 0 ? usual_width : size.ws_col;
}

bool confirm(std::string_view question) {
  if (::isatty(STDIN_FILENO) == 0) {
    throw Error("there is no terminal to ask at. Add --yes to go ahead.");
  }
  tell(fmt::format("{} [y/N] ", question));
  std::array<char, 80> answer{};
  return std::fgets(answer.data(), answer.size(), stdin) != nullptr &&
         is_one_of(lower_case(trim(answer.data())), {"y", "yes"});
}

std::string columns(const std::vector<Strings>& rows, std::string_view indent) {
  constexpr std::size_t column_gap = 2;
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], text_width(printable(row[i])));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += row[i] + std::string(widths[i] - text_width(printable(row[i])) + column_gap, ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace bootsift

#include "machine/profile/perf_script.hpp"

#include <utility>

#include "core/base/pattern.hpp"

namespace bootsift {
namespace {

/// perf gives the kernel as "[kernel.kallsyms]" or a vmlinux, and a module as "[xfs]" or its .ko file.
Function function_at(std::string_view address, std::string_view symbol, std::string_view object) {
  constexpr std::size_t longest_name = 160;
  // Kernel addresses are in the upper half. That misses a 32-bit kernel's modules, but not its own code.
  const bool is_high = address.size() == 16 && address.starts_with("ff");
  std::string file(object.substr(object.rfind('/') + 1));
  const bool is_core = file.starts_with("[kernel") || file.starts_with("vmlinux");
  const bool is_kernel = is_high || is_core || contains(file, ".ko.") || file.ends_with(".ko");
  if (is_core || (is_kernel && file == "[unknown]")) {
    file = "kernel";
  } else if (is_kernel) {
    file = replace_all(join(split(file.substr(0, file.find(".ko")), "[]"), ""), "-", "_");
  }
  return {printable(symbol.substr(0, longest_name)), printable(file), is_kernel};
}

std::optional<Function> frame_in(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const std::size_t symbol = text.find(' ');
  // A C++ name has brackets too, and a file that has gone is followed by "(deleted)".
  const std::size_t object = text.substr(0, text.rfind(" (deleted)")).rfind(" (");
  if (object == std::string_view::npos || symbol >= object || !text.ends_with(')')) {
    return std::nullopt;
  }
  return function_at(text.substr(0, symbol), text.substr(symbol + 1, object - symbol - 1),
                     text.substr(object + 2, text.size() - object - 3));
}

bool is_interrupt(const Function& function) {
  const std::string& name = function.name;
  return name.starts_with("asm_sysvec_") || name.ends_with("_interrupt") || contains(name, "softirq");
}

}  // namespace

void PerfScriptReader::take(std::string_view bytes) {
  unread_ += bytes;
  std::size_t start = 0;
  for (std::size_t end = unread_.find('\n'); end != std::string::npos; end = unread_.find('\n', start)) {
    read_line(std::string_view(unread_).substr(start, end - start));
    start = end + 1;
  }
  unread_.erase(0, start);
}

void PerfScriptReader::read_line(std::string_view line) {
  static const Pattern heading(R"(^ *(.*?) +(-?\d+) +(\d+\.\d+): +(\d+) +(\S+):(.*)$)");
  if (line.starts_with('\t')) {
    if (const auto frame = frame_in(line); frame && open_) {
      open_->frames.push_back(*frame);
    }
    return;
  }
  finish();
  heading.for_each_match(line, [&](const Match& match) {
    task_ = printable(match[1]);
    open_ = PerfSample{.time = to_double(match[3]).value_or(0),
                       .period = to_double(match[4]).value_or(0),
                       .event = contains(match[5], "cycles") ? "cycles" : "cpu-clock",
                       .is_idle = match[2] == "0"};
    // A sample with no call chain has its one frame on this line.
    if (const auto frame = frame_in(match[6])) {
      open_->frames.push_back(*frame);
    }
  });
}

void PerfScriptReader::finish() {
  if (auto sample = std::exchange(open_, std::nullopt)) {
    sample->is_idle = sample->is_idle && std::ranges::none_of(sample->frames, is_interrupt);
    sample->frames.push_back({task_});
    std::ranges::reverse(sample->frames);
    on_sample_(*sample);
  }
}

}  // namespace bootsift

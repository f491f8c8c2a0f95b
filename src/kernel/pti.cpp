#include "kernel/pti.hpp"

namespace bootsift {

std::optional<bool> pti_requested(const Words& line) {
  std::optional<bool> requested;
  for (const auto& word : kernel_words(line)) {
    if (is_one_of(word, {"pti=on", "kpti=1", "kpti=on"})) {
      requested = true;
    } else if (is_one_of(word, {"pti=off", "nopti", "kpti=0", "kpti=off"})) {
      requested = false;
    } else if (word == "pti=auto") {
      requested.reset();
    }
  }
  return !requested && last_value(line, "mitigations") == "off" ? false : requested;
}

std::optional<bool> pti_in_force(const std::string& cpu_flags) {
  const Strings flags = split(cpu_flags);
  if (flags.empty()) {
    return std::nullopt;
  }
  return is_one_of("pti", flags) || is_one_of("kaiser", flags);
}

}  // namespace bootsift

#include "core/kernel/pti.hpp"

namespace bootsift {

std::optional<bool> pti_requested(const Words& line) {
  std::optional<bool> requested;
  for (const auto& word : kernel_words(line)) {
    if (is_one_of(word, {"pti=on", "kpti=1", "kpti=on", "kpti=y"})) {
      requested = true;
    } else if (is_one_of(word, {"pti=off", "nopti", "kpti=0", "kpti=off", "kpti=n"})) {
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

// The wording is that of the kernel's arch/arm64/kernel/cpufeature.c.
std::optional<bool> kpti_in_force(std::string_view meltdown, std::string_view kernel_log) {
  if (is_one_of(meltdown, {"Mitigation: PTI", "Vulnerable"})) {
    return meltdown != "Vulnerable";
  }
  const auto logged = [&](std::string_view text) { return contains(kernel_log, text); };
  if (logged(": Kernel page table isolation (KPTI)") || logged("kernel page table isolation forced ON by")) {
    return true;
  }
  if (logged("kernel page table isolation forced OFF by") ||
      logged("kernel page table isolation disabled by kernel configuration")) {
    return false;
  }
  // Silence proves nothing: newer messages may have pushed the line out.
  return std::nullopt;
}

}  // namespace bootsift

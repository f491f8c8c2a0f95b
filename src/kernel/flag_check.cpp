#include "kernel/flag_check.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace bootsift {
namespace {

/// Flags that take their values from a list, which is in the kernel's kernel-parameters.txt.
const std::map<std::string, Strings>& listed_values() {
  static const std::map<std::string, Strings> values{
      {"pti", split("on off auto")},
      {"kpti", split("0 1 on off y n")},
      {"mitigations",
       split("off auto nosmt no_user_kernel no_user_user no_guest_host no_guest_guest no_cross_thread")},
      {"spectre_v2", split("on off auto retpoline generic lfence amd eibrs ibrs")},
      {"spectre_v2_user", split("on off auto prctl seccomp ibpb")},
      {"spec_store_bypass_disable", split("on off auto prctl seccomp")},
      {"l1tf", split("off full force flush nosmt nowarn auto")},
      {"mds", split("off full nosmt")},
      {"tsx", split("on off auto")},
      {"tsx_async_abort", split("off full nosmt")},
      {"mmio_stale_data", split("off full nosmt")},
      {"retbleed", split("off auto nosmt ibpb unret stuff force")},
      {"transparent_hugepage", split("always madvise never")},
      {"preempt", split("none voluntary full lazy")},
  };
  return values;
}

std::optional<std::string> value_fault(const std::string& word, const Strings& allowed) {
  const std::string name = word_name(word);
  const Strings parts = split(word_value(word).value_or(""), ",");
  const std::string advice = fmt::format("It takes: {}.", join(allowed, ", "));
  if (parts.empty()) {
    return fmt::format("'{}' has no value, which does nothing or crashes the kernel before it can reboot. {}",
                       word, advice);
  }
  for (const auto& part : parts) {
    if (!is_one_of(part, allowed)) {
      return fmt::format("the kernel ignores '{}'. {}", word, advice);
    }
  }
  const bool takes_one = is_one_of(name, {"pti", "kpti", "tsx", "transparent_hugepage", "preempt"});
  const bool off_and_nosmt = is_one_of("off", parts) && is_one_of("nosmt", parts);
  if (join(parts, ",") != word_value(word) || (takes_one && parts.size() > 1) || off_and_nosmt) {
    return fmt::format("the kernel ignores '{}'. Give it one value of: {}.", word, join(allowed, ", "));
  }
  if (name == "mitigations" && parts == Strings{"nosmt"}) {
    return "the kernel ignores 'mitigations=nosmt'. Write mitigations=auto,nosmt.";
  }
  return std::nullopt;
}

std::optional<std::string> architecture_fault(const std::string& word, const std::string& architecture) {
  const std::string name = word_name(word);
  if (architecture == "aarch64" && is_one_of(name, {"pti", "nopti"})) {
    return fmt::format("'{}' does nothing on arm64. Write kpti=1 or kpti=0.", word);
  }
  if ((architecture == "x86_64" || architecture.ends_with("86")) && name == "kpti") {
    return fmt::format("'{}' does nothing on x86. Write pti=on or pti=off.", word);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> flag_fault(const std::string& word, const std::string& architecture) {
  const std::string name = word_name(word);
  if (auto fault = architecture_fault(word, architecture)) {
    return fault;
  }
  if (const auto listed = listed_values().find(name); listed != listed_values().end()) {
    return value_fault(word, listed->second);
  }
  if (name == "panic" && to_integer(word_value(word).value_or("")) == 0) {
    return fmt::format("'{}' would leave a crashed trial waiting for a person. Remove it.", word);
  }
  if (name.empty() || word.starts_with('-')) {
    return fmt::format(
        "'{}' is not a flag. Write name=value, with no spaces round the = and no dash in front.", word);
  }
  if (std::ranges::any_of(name, [](unsigned char c) { return c > '~'; })) {
    return fmt::format(
        "'{}' holds a character that is not ASCII, perhaps from a word processor. Type it again.", word);
  }
  const std::string lower = lower_case(name);
  const bool misspelt = lower.starts_with("mi") && !suggestion(name, {"mitigations"}).empty();
  if (misspelt || listed_values().contains(lower) || (lower == "nopti" && name != lower)) {
    return fmt::format("the kernel does not know '{}'. Did you mean '{}'?", name,
                       misspelt ? "mitigations" : lower);
  }
  return std::nullopt;
}

Words effective_flags(const Words& flags, bool has_meltdown) {
  Words effective = flags;
  std::erase_if(effective, [&](const std::string& word) {
    return is_one_of(word, {"pti=auto", "mitigations=auto"}) ||
           (!has_meltdown && is_one_of(word, {"pti=off", "nopti"}));
  });
  std::ranges::replace(effective, std::string("nopti"), std::string("pti=off"));
  return effective;
}

}  // namespace bootsift

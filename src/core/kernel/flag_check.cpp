#include "core/kernel/flag_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/kernel/dead_ends.hpp"
#include "core/kernel/flag_values.hpp"
#include "core/kernel/sysctl.hpp"

namespace bootsift {
namespace {

std::optional<std::string> architecture_fault(const std::string& word, const std::string& architecture) {
  static const Strings not_on_arm = split(
      "gather_data_sampling indirect_target_selection l1d_flush l1tf mds mmio_stale_data "
      "reg_file_data_sampling retbleed spec_rstack_overflow spec_store_bypass_disable spectre_bhi spectre_v2 "
      "spectre_v2_user srbds tsa tsx tsx_async_abort vmscape");
  const std::string name = word_name(word);
  const bool is_arm = architecture == "aarch64";
  const bool is_x86 = architecture == "x86_64" || architecture.ends_with("86");
  if (is_arm && is_one_of(name, {"pti", "nopti"})) {
    return fmt::format("'{}' does nothing on arm64. Write kpti=1 or kpti=0.", word);
  }
  if (is_arm && is_one_of(name, not_on_arm)) {
    return fmt::format(
        "'{}' does nothing on arm64, which has mitigations=, kpti=, ssbd=, nospectre_v2 and nospectre_bhb.",
        word);
  }
  if (is_x86 && name == "kpti") {
    return fmt::format("'{}' does nothing on x86. Write pti=on or pti=off.", word);
  }
  if (is_x86 && name == "ssbd") {
    return fmt::format("'{}' does nothing on x86. Write spec_store_bypass_disable=on or =off.", word);
  }
  return std::nullopt;
}

/// Well-known flags whose value is one number or one name.
bool takes_no_list(const std::string& name) {
  static const Strings names = split(
      "amd_pstate apparmor audit clocksource cpuidle.off default_hugepagesz enforcing hugepagesz idle init "
      "init_on_alloc init_on_free intel_idle.max_cstate intel_pstate loglevel maxcpus mem nohz nr_cpus "
      "numa_balancing panic processor.max_cstate psi randomize_kstack_offset selinux skew_tick vsyscall");
  return is_one_of(name, names);
}

/// Whether a piece of a value is a flag in its own right, and an option of no other.
bool is_whole_flag(const std::string& piece) {
  static const Strings bare = split(
      "nomodeset norandmaps nosoftlockup nowatchdog quiet rcu_nocb_poll slab_nomerge splash threadirqs");
  static const Strings with_lists = split(
      "amd_iommu cgroup_disable console hugepages intel_iommu iommu irqaffinity isolcpus nmi_watchdog "
      "nohz_full pci rcu_nocbs tsc");
  const std::string name = word_name(piece);
  if (!word_value(piece)) {
    return is_one_of(name, bare) || (name.starts_with("no") && has_known_values(name));
  }
  return has_known_values(name) || takes_no_list(name) || is_one_of(name, with_lists) ||
         is_sysctl_flag(piece) || name.starts_with("systemd.");
}

bool joins_flags(const std::string& word) {
  const std::string name = word_name(word);
  const std::string value = word_value(word).value_or("");
  if (name.find_first_of(",;") != std::string::npos || value.ends_with(',')) {
    return true;
  }
  // The first have their own grammar, and the options of the others can look like any flag.
  if (has_known_values(name) || is_one_of(name, {"rootflags", "systemd.setenv", "tsc"}) ||
      !contains(value, ",")) {
    return false;
  }
  return takes_no_list(name) || std::ranges::any_of(split(value.substr(value.find(',')), ","), is_whole_flag);
}

/// The flag that was probably meant, by one that the kernel does not have.
std::optional<std::string> intended_name(const std::string& name) {
  static const std::map<std::string, std::string> nicknames{{"bhi", "spectre_bhi"},
                                                            {"gds", "gather_data_sampling"},
                                                            {"its", "indirect_target_selection"},
                                                            {"meltdown", "pti"},
                                                            {"rfds", "reg_file_data_sampling"},
                                                            {"spectre_v1", "nospectre_v1"},
                                                            {"srso", "spec_rstack_overflow"},
                                                            {"taa", "tsx_async_abort"}};
  std::string lower = lower_case(name);
  if (has_known_values(name)) {
    return std::nullopt;
  }
  if (has_known_values(lower)) {
    return lower;
  }
  if (lower.starts_with("mi") && !suggestion(name, {"mitigations"}).empty()) {
    return "mitigations";
  }
  return nicknames.contains(lower) ? std::optional(nicknames.at(lower)) : std::nullopt;
}

std::optional<std::string> spelling_fault(const std::string& word) {
  const std::string name = word_name(word);
  if (name.empty() || word.starts_with('-')) {
    return fmt::format(
        "'{}' is not a flag. Write name=value, with no spaces round the = and no dash in front.", word);
  }
  if (std::ranges::any_of(name, [](unsigned char c) { return c > '~'; })) {
    return fmt::format(
        "'{}' holds a character that is not ASCII, perhaps from a word processor. Type it again.", word);
  }
  if (joins_flags(word)) {
    return fmt::format("the kernel reads '{}' as one flag. Put only spaces between flags, and no commas.",
                       word);
  }
  if (const auto intended = intended_name(name)) {
    return fmt::format("the kernel does not know '{}'. Did you mean '{}'?", name, *intended);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> flag_fault(const std::string& word, const std::string& architecture) {
  for (const auto& fault : {architecture_fault(word, architecture), spelling_fault(word), value_fault(word),
                            dead_end_fault(word)}) {
    if (fault) {
      return fault;
    }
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

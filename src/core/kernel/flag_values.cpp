#include "core/kernel/flag_values.hpp"

#include <fmt/format.h>

#include "core/kernel/sysctl.hpp"

namespace bootsift {
namespace {

/// A value is one of `whole`, and then any number of `additions`, each after a comma.
struct Grammar {
  Strings whole;
  Strings additions;

  [[nodiscard]] bool accepts(std::string_view value) const {
    while (!is_one_of(value, whole)) {
      const auto comma = value.rfind(',');
      if (comma == std::string_view::npos || !is_one_of(value.substr(comma + 1), additions)) {
        return false;
      }
      value = value.substr(0, comma);
    }
    return true;
  }

  [[nodiscard]] std::string describe() const {
    Strings named = whole;
    std::erase(named, "");
    const std::string more = "; and then, each after a comma, any of " + join(additions, " | ");
    return join(named, " | ") + (additions.empty() ? "" : more);
  }
};

/// What any kernel takes, after the parsers in arch/x86/kernel/cpu/bugs.c, kernel/cpu.c and KVM. A value
/// that is too new for the kernel under test is found in the trial, from that kernel's log.
const std::map<std::string, Grammar>& grammars() {
  static const std::string booleans = "0 1 on off y n Y N yes no true false";
  static const Strings retbleed = split("off auto unret ibpb stuff nosmt force");
  static const std::map<std::string, Grammar> all{
      {"mitigations",
       {{"off", "auto", "auto,nosmt", ""},
        split("no_user_kernel no_user_user no_guest_host no_guest_guest no_cross_thread")}},
      {"gather_data_sampling", {split("off force")}},
      {"indirect_target_selection", {split("on off force vmexit stuff")}},
      {"kpti", {split(booleans)}},
      {"kvm.mitigate_smt_rsb", {split(booleans)}},
      {"kvm.nx_huge_pages", {split("force auto never " + booleans)}},
      {"kvm_intel.vmentry_l1d_flush", {split("auto always cond never")}},
      {"l1d_flush", {split("on")}},
      {"l1tf", {split("off flush flush,nosmt flush,nowarn full full,force")}},
      {"mds", {split("off full full,nosmt")}},
      {"mmio_stale_data", {split("off full full,nosmt")}},
      {"preempt", {split("none voluntary full lazy")}},
      {"pti", {split("on off auto")}},
      {"reg_file_data_sampling", {split("on off")}},
      {"retbleed", {retbleed, retbleed}},
      {"spec_rstack_overflow", {split("off microcode safe-ret ibpb ibpb-vmexit")}},
      {"spec_store_bypass_disable", {split("on off auto prctl seccomp")}},
      {"spectre_bhi", {split("on off vmexit")}},
      {"spectre_v2",
       {split("on off auto retpoline retpoline,generic retpoline,lfence retpoline,amd eibrs eibrs,lfence "
              "eibrs,retpoline ibrs")}},
      {"spectre_v2_user", {split("on off auto prctl prctl,ibpb seccomp seccomp,ibpb")}},
      {"srbds", {split("off")}},
      {"ssbd", {split("force-on force-off kernel")}},
      {"transparent_hugepage", {split("always madvise never")}},
      {"tsa", {split("on off user vm")}},
      {"tsx", {split("on off auto")}},
      {"tsx_async_abort", {split("off full full,nosmt")}},
      {"vmscape", {split("off ibpb force")}},
  };
  return all;
}

/// Given a value, these either do nothing, or do the same as without: `nosmt=0` turns SMT off.
bool takes_no_value(const std::string& name) {
  return is_one_of(name, {"nopti", "nospectre_v1", "nospectre_v2", "nospectre_bhb",
                          "nospec_store_bypass_disable", "nokaslr", "nosmt"});
}

/// A parameter of a module is switched on by its bare name.
bool may_be_bare(const std::string& name) { return name == "kvm.mitigate_smt_rsb"; }

}  // namespace

bool has_known_values(const std::string& name) { return grammars().contains(name) || takes_no_value(name); }

std::optional<std::string> value_fault(const std::string& word) {
  const std::string name = word_name(word);
  const auto value = word_value(word);
  if (takes_no_value(name) && value && word != "nosmt=force") {
    return fmt::format("'{}' does not do what its value says. Write {} alone, or leave it out.", word, name);
  }
  if (is_sysctl_flag(word) && value.value_or("").empty()) {
    return fmt::format("the kernel ignores '{}', which has no value. Write sysctl.NAME=VALUE.", word);
  }
  const auto grammar = grammars().find(name);
  if (grammar == grammars().end() || (!value && may_be_bare(name))) {
    return std::nullopt;
  }
  if (value.value_or("").empty()) {
    return fmt::format(
        "'{}' has no value, which does nothing or crashes the kernel before it can reboot. It takes: {}.",
        word, grammar->second.describe());
  }
  if (!grammar->second.accepts(*value)) {
    return fmt::format("the kernel ignores '{}'. It takes: {}.", word, grammar->second.describe());
  }
  return std::nullopt;
}

}  // namespace bootsift

#include "core/kernel/log_complaints.hpp"

#include "test.hpp"

using namespace bootsift;

TEST_CASE("the kernel's complaints are traced to their flag, and to no other") {
  const std::vector<std::pair<std::string, std::string>> complaints{
      {"log-buf-len", "Malformed early option 'log-buf-len'"},
      {"rcutree.blimit=x", "Booting kernel: `x' invalid for parameter `rcutree.blimit'"},
      {"kvm-intel.ept=7", "kvm_intel: `7' invalid for parameter `ept'"},
      {"kvm.halt=1", "kvm: unknown parameter 'halt' ignored"},
      {"sysctl.vm.swappiness=999", "Failed to set sysctl parameter 'vm.swappiness=999': invalid value"},
      {"mitigations=auto,no_user_user",
       "Unsupported mitigations=auto,no_user_user, system may still be vulnerable"},
      {"mitigations=auto,x", "Unsupported mitigations options x"},
      {"spectre_v2=ibrs", "Spectre V2 : unknown option (ibrs). Switching to AUTO select"},
      {"spectre_v2=eibrs",
       "Spectre V2 : eibrs selected but CPU doesn't have eIBRS. Switching to AUTO select"},
      {"spectre_v2_user=x",
       "Spectre V2 : Unknown user space protection option (x). Switching to AUTO select"},
      {"retbleed=stuff,nosmt", "RETBleed: Ignoring unknown retbleed option (stuff)."},
      {"retbleed=ibpb", "RETBleed: WARNING: CPU does not support IBPB."},
      {"spec_rstack_overflow=x", "Speculative Return Stack Overflow: Ignoring unknown SRSO option (x)."},
      {"tsa=0", "Transient Scheduler Attacks: Ignoring unknown tsa=0 option."},
      {"gather_data_sampling=off", "GDS: Mitigation locked. Disable failed."},
      {"transparent_hugepage=x", "huge_memory: transparent_hugepage= cannot parse, ignored"},
      {"preempt=lazy", "Dynamic Preempt: unsupported mode: lazy"},
      {"pci=noaer,fast", "PCI: Unknown option `fast'"},
      {"hugepagesz=3M", "HugeTLB: unsupported hugepagesz=3M"},
  };
  for (const auto& [flag, message] : complaints) {
    for (const std::string prefix : {"", "<3>[    0.012345] ", "3,17,12345,-;", "[    0.01][    T0] "}) {
      CHECK(complaint_about(flag, "Linux version 6\n" + prefix + message + "\nmore\n").value_or("") ==
            message);
    }
    for (const auto& [other, other_message] : complaints) {
      CAPTURE(other, message);
      CHECK((word_name(other) == word_name(flag) || !complaint_about(other, message)));
    }
  }
}

TEST_CASE("a healthy log holds no complaint") {
  const std::string flags =
      "pci=nocrs ignore_loglevel splash pti=on nokaslr spectre_v2=retpoline tsa=off mine=invalid "
      "preempt=full "
      "hugepagesz=2M sysctl.vm.swappiness=1 indirect_target_selection=off";
  const std::string log = "Command line: " + flags + "\nKernel command line: " + flags + R"(
Unknown kernel command line parameters "splash nokaslr pti=on spectre_v2=retpoline tsa=off mine=invalid preempt=full", will be passed to user space.
Dynamic Preempt: full
PCI: Ignoring host bridge windows from ACPI; if necessary, use "pci=use_crs" and report a bug
pci 0000:00:01.0: [Firmware Bug]: reg 0x10: invalid BAR (can't size)
HugeTLB: unsupported default_hugepagesz=2M
Failed to set sysctl parameter 'vm.swappiness=1000': invalid value
ITS: Mitigation disabled at compile time, ignoring
)";
  for (const auto& word : parse_words(flags)) {
    CAPTURE(word);
    CHECK(complaint_about(word, log).value_or("").empty());
  }
}

TEST_CASE("a flag of the kernel's own that it hands on to user space was ignored") {
  const std::string log =
      R"(Unknown kernel command line parameters "token=secret preempt=full", will be passed to user space.)";
  CHECK(complaint_about("preempt=full", log).value_or("") ==
        "Unknown kernel command line parameters: preempt=full");
}

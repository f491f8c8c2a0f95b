#include "core/kernel/mitigations.hpp"

namespace bootsift {
namespace {

class SwitchFinder {
 public:
  explicit SwitchFinder(const Variables& lines) : lines_(lines) {}

  [[nodiscard]] bool says(const std::string& name, std::string_view words) const {
    return lines_.contains(name) && contains(lines_.at(name), words);
  }

  void add_if_active(const std::string& name, const std::string& flag) {
    if (says(name, "Mitigation")) {
      found.push_back({name, {flag}});
    }
  }

  /// The kernel clears the CPU's buffers for all of these as long as one of them is left on.
  void add_buffer_clearing() {
    Strings affected;
    Words off;
    bool is_active = false;
    for (const std::string name : {"mds", "tsx_async_abort", "mmio_stale_data", "reg_file_data_sampling"}) {
      // Without the microcode it says "Vulnerable", and pays for the attempt all the same.
      is_active = is_active || says(name, "Clear CPU buffers") || says(name, "Clear Register File");
      if (lines_.contains(name) && !says(name, "Not affected") && !says(name, "Unknown")) {
        affected.push_back(name);
        off.push_back(name + "=off");
      }
    }
    if (is_active) {
      found.push_back({join(affected, "+"), off});
    }
  }

  /// IBRS serves Retbleed too, and branch history injection is a line of Spectre v2's.
  void add_branch_prediction() {
    if (!says("spectre_v2", "Mitigation")) {
      add_if_active("retbleed", "retbleed=off");
      return;
    }
    MitigationSwitch spectre{"spectre_v2", {"spectre_v2=off"}};
    if (says("spectre_v2", "BHI: SW loop") || says("spectre_v2", "BHI: BHI_DIS_S")) {
      spectre.off.emplace_back("spectre_bhi=off");
    }
    const bool shares_ibrs = says("retbleed", "Mitigation") && says("retbleed", "IBRS");
    if (shares_ibrs) {
      spectre.name += "+retbleed";
      spectre.off.emplace_back("retbleed=off");
    }
    found.push_back(spectre);
    if (!shares_ibrs) {
      add_if_active("retbleed", "retbleed=off");
    }
  }

  void add_x86() {
    add_if_active("spectre_v1", "nospectre_v1");
    add_branch_prediction();
    add_if_active("spec_store_bypass", "spec_store_bypass_disable=off");
    add_buffer_clearing();
    for (const std::string name : {"l1tf", "srbds", "gather_data_sampling", "spec_rstack_overflow",
                                   "indirect_target_selection", "tsa", "vmscape"}) {
      add_if_active(name, name + "=off");
    }
    if (says("itlb_multihit", "Split huge pages")) {
      found.push_back({"itlb_multihit", {"kvm.nx_huge_pages=off"}});
    }
  }

  /// Spectre v1's cannot be turned off there.
  void add_arm64() {
    if (says("spectre_v2", "Mitigation")) {
      found.push_back({"spectre_v2", {"nospectre_v2"}});
      if (says("spectre_v2", ", BHB")) {
        found.back().off.emplace_back("nospectre_bhb");
      }
    }
    add_if_active("spec_store_bypass", "ssbd=force-off");
  }

  std::vector<MitigationSwitch> found;

 private:
  const Variables& lines_;
};

}  // namespace

std::vector<MitigationSwitch> active_mitigations(const Variables& vulnerabilities, bool is_pti_on,
                                                 const std::string& architecture) {
  SwitchFinder finder(vulnerabilities);
  const bool is_arm = architecture == "aarch64";
  if (is_pti_on || finder.says("meltdown", "Mitigation: PTI")) {
    finder.found.push_back({"pti", {is_arm ? "kpti=0" : "pti=off"}});
  }
  if (is_arm) {
    finder.add_arm64();
  } else {
    finder.add_x86();
  }
  return finder.found;
}

}  // namespace bootsift

#include "run/check/build_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/kernel/kconfig.hpp"
#include "machine/kbuild/kept_kernels.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/system/mounts.hpp"
#include "machine/system/process.hpp"
#include "run/check/build_tools.hpp"
#include "run/check/builder_checks.hpp"
#include "run/check/expectation.hpp"
#include "run/check/in_use.hpp"
#include "run/check/planned_builds.hpp"

namespace bootsift {
namespace {

void require_space(const Machine& machine, const fs::path& directory, std::uint64_t mebibytes,
                   Findings& findings) {
  if (const auto space = free_space(directory) / mebibyte; space < mebibytes) {
    findings.refusals.push_back(
        fmt::format("{} has {} MiB free, and the builds need about {} MiB there. Free some, as with "
                    "`bootsift clean`, or use a smaller kconfig.",
                    machine.name_of(directory).string(), space, mebibytes));
  }
}

/// Rough, and on the safe side, so it goes by the largest kconfig.
void inspect_space(const Machine& machine, const Plan& plan, Proposal& proposal) {
  constexpr std::uint64_t checkout = 1500;
  std::uint64_t objects = 0;
  std::uint64_t modules = 0;
  for (const auto& build : distinct_builds(proposal.spec)) {
    const BuildNeeds needs = needs_of(proposal, build, trimming_of(proposal, build));
    objects = std::max(objects, needs.mebibytes_of_objects());
    modules = std::max(modules, needs.modules);
  }
  const std::uint64_t builds = expected_builds(proposal.spec) + (proposal.spec.bisect ? 2 : 0);
  const bool makes_workshop = plan.build.host.empty() && !is_present(build_workshop(machine));
  const std::uint64_t workshop = makes_workshop ? checkout + objects : 0;
  Findings& findings = proposal.findings;
  require_space(machine, machine.state_directory(), workshop + builds * (10 + modules / 80), findings);
  require_space(machine, machine.path("/lib/modules"), builds * modules / 10, findings);
  require_space(machine, machine.path("/boot"), 15 + modules / 80, findings);
}

void inspect_own_options(const RunSpec& spec, Findings& findings) {
  for (const auto& build : distinct_builds(spec)) {
    if (option_value(join(build.options, "\n"), "CONFIG_LOCALVERSION_AUTO")) {
      add_once(
          findings.refusals,
          "CONFIG_LOCALVERSION_AUTO=y cannot take effect, since bootsift gives each build a release of its "
          "own. Remove that line.");
    }
  }
}

void inspect_trim(const Machine& machine, const Plan& plan, Findings& findings) {
  if (loaded_modules(machine).empty()) {
    findings.cautions.emplace_back(
        "/proc/modules lists nothing, so trim keeps little more than what the running kernel has built in. A "
        "driver that the kconfig makes a module may be lost: to keep one, add its line to [build] kconfig");
  }
  Strings untried;
  for (const auto& benchmark : plan.benchmarks) {
    if (!recall_modules(machine, benchmark)) {
      untried.push_back(benchmark.name);
    }
  }
  if (!untried.empty()) {
    findings.cautions.push_back(
        fmt::format("trim drops any module that only a benchmark loads, unless `bootsift try` has seen it do "
                    "so. Not tried yet: {}",
                    join(untried, ", ")));
  }
}

/// The plan's own `command` or `post` may build them.
void inspect_out_of_tree_modules(const Machine& machine, const Plan& plan, Findings& findings) {
  const Strings modules = out_of_tree_modules(machine);
  if (modules.empty()) {
    return;
  }
  const std::string way_out =
      R"(Build them in [build] post, as with `dkms autoinstall -k "$BOOTSIFT_RELEASE" --kernelsourcedir "$BOOTSIFT_OBJECTS"`)";
  const auto root = mount_of(machine, machine.path("/"));
  if (root && is_one_of(root->type, modules) && plan.build.post.empty() && plan.build.command.empty()) {
    findings.refusals.push_back(fmt::format(
        "the root file system is {}, whose modules are out of tree, so no built kernel would boot. {}.",
        root->type, way_out));
  } else {
    findings.warnings.push_back(fmt::format(
        "the out-of-tree modules {} are loaded now, and a kernel's own build does not make them. {}",
        join(modules, ", "), way_out));
  }
}

}  // namespace

void inspect_builds(const Machine& machine, const Plan& plan, Proposal& proposal) {
  const RunSpec& spec = proposal.spec;
  Findings& findings = proposal.findings;
  const bool keeps_kernels =
      std::ranges::any_of(spec.configs, has_kept_kernel) ||
      (spec.bisect && std::ranges::any_of(spec.bisect->candidates.kernels, [](const Kernel& kernel) {
         return kernel.ready_made.has_value();
       }));
  if (plan.boot.moves_default() && (keeps_kernels || (plan.bisect && plan.bisect->signal == Signal::boot))) {
    findings.refusals.emplace_back(
        "grub-default cannot come home from a kernel that does not boot, so it takes no built or unpacked "
        "kernels and no "
        "search for one that fails to boot. Set [boot] method = \"kexec\".");
  }
  if (keeps_kernels) {
    findings.files.emplace_back(
        "/lib/modules/RELEASE/ for each kernel that is built or unpacked, until `bootsift clean`");
  }
  if (expected_builds(spec) == 0) {
    return;
  }
  if (has_secure_boot(machine) && plan.build.post.empty() && plan.build.command.empty()) {
    findings.refusals.emplace_back(
        "Secure Boot is on, and would reject a kernel built here. Sign \"$BOOTSIFT_KERNEL\" "
        "with an enrolled key in [build] post, or turn Secure Boot off.");
  }
  if (!plan.build.host.empty()) {
    inspect_builder(machine, proposal.plan, findings);
  } else if (plan.build.command.empty()) {
    inspect_build_tools(plan, proposal);
  }
  if (plan.build.command.empty()) {
    inspect_space(machine, plan, proposal);
    inspect_own_options(spec, findings);
  }
  if (plan.build.trim) {
    inspect_trim(machine, plan, findings);
  }
  inspect_out_of_tree_modules(machine, plan, findings);
  estimate_builds(machine, plan, proposal);
}

}  // namespace bootsift

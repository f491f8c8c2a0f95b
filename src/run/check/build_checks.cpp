#include "run/check/build_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/kernel/kconfig.hpp"
#include "machine/kbuild/kept_kernels.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/system/mounts.hpp"
#include "machine/system/process.hpp"
#include "run/check/builder_checks.hpp"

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

/// Rough, and on the safe side: a distribution's kconfig builds thousands of modules, and debug information
/// multiplies the objects.
void inspect_space(const Machine& machine, const std::string& kconfig, std::uint64_t builds,
                   Findings& findings) {
  const auto count = [&](std::string_view ending) {
    return static_cast<std::uint64_t>(std::ranges::count_if(
        split(kconfig, "\n"), [&](const auto& line) { return line.ends_with(ending); }));
  };
  const std::uint64_t objects =
      (count("=y") + count("=m")) * (option_value(kconfig, "CONFIG_DEBUG_INFO") ? 10 : 2) / 4;
  const std::uint64_t workshop = is_present(build_workshop(machine)) ? 0 : 1500 + objects;
  require_space(machine, machine.state_directory(), workshop + builds * (10 + count("=m") / 80), findings);
  require_space(machine, machine.path("/lib/modules"), builds * count("=m") / 10, findings);
  require_space(machine, machine.path("/boot"), 15 + count("=m") / 80, findings);
}

/// No refusal, since which of them a build needs depends on its version and its kconfig.
void inspect_toolchain(const Plan& plan, Findings& findings) {
  Strings missing{plan.build.env.contains("LLVM") ? "clang" : "gcc", "flex", "bison", "bc"};
  std::erase_if(
      missing, [&](const std::string& program) { return find_program(program, plan.origin.env.at("PATH")); });
  if (!missing.empty()) {
    findings.cautions.push_back(fmt::format(
        "a kernel build usually needs {}, which the PATH lacks, and the headers of libelf and OpenSSL",
        join(missing, ", ")));
  }
}

}  // namespace

std::size_t expected_builds(const RunSpec& spec) {
  const auto listed = static_cast<std::size_t>(
      std::ranges::count_if(spec.configs, [](const Config& config) { return config.build.has_value(); }));
  return listed > 0 && spec.bisect
             ? listed + static_cast<std::size_t>(std::bit_width(spec.bisect->candidates.labels.size()))
             : listed;
}

void inspect_builds(const Machine& machine, const Plan& plan, Proposal& proposal) {
  const RunSpec& spec = proposal.spec;
  Findings& findings = proposal.findings;
  const std::size_t builds = expected_builds(spec);
  if (plan.boot.moves_default() && (builds > 0 || (plan.bisect && plan.bisect->signal == Signal::boot))) {
    findings.refusals.emplace_back(
        "grub-default cannot come home from a kernel that does not boot, so it takes no built kernels and no "
        "search for one that fails to boot. Set [boot] method = \"kexec\".");
  }
  if (builds == 0) {
    return;
  }
  findings.files.emplace_back("/lib/modules/RELEASE/ for each build, until `bootsift clean`");
  if (has_secure_boot(machine) && plan.build.post.empty() && plan.build.command.empty()) {
    findings.refusals.emplace_back(
        "Secure Boot is on, and would reject a kernel built here. Sign \"$BOOTSIFT_KERNEL\" "
        "with an enrolled key in [build] post, or turn Secure Boot off.");
  }
  if (!plan.build.host.empty()) {
    inspect_builder(machine, proposal.plan, findings);
  } else if (plan.build.command.empty()) {
    if (!find_program("make", plan.origin.env.at("PATH"))) {
      findings.refusals.emplace_back(
          "the builds need make, which is not on the PATH. Install the package make.");
    }
    inspect_toolchain(plan, findings);
  }
  const auto first = std::ranges::find_if(
      spec.configs, [](const Config& config) { return config.build && !config.build->kconfig.empty(); });
  if (plan.build.command.empty() && first != spec.configs.end()) {
    inspect_space(machine, proposal.inputs.at(first->build->kconfig), builds + (spec.bisect ? 2 : 0),
                  findings);
  }
  if (!spec.bisect) {
    findings.warnings.emplace_back(
        "some configs are separate builds. Chance differences between two builds, such as code "
        "alignment, do not average out over boots, so a change of a percent or two may not be the patch's");
  }
}

}  // namespace bootsift

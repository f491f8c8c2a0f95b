#include "run/queue/building.hpp"

#include "core/state/forecast.hpp"
#include "machine/kbuild/installer.hpp"
#include "machine/kbuild/kept_kernels.hpp"
#include "machine/loaders/kernels.hpp"
#include "machine/system/tree.hpp"
#include "run/store/run_files.hpp"
#include "run/store/store.hpp"

namespace bootsift {
namespace {

Strings owners_releases(const Machine& machine, const State& state) {
  Strings releases = installed_releases(machine);
  add_once(releases, state.spec.home.release);
  return releases;
}

fs::path kept_directory(const Config& config) { return fs::path(config.kernel.image).parent_path(); }

std::optional<std::string> kconfig_to_compare(const State& state, const Config& config) {
  if (config.role != Role::bad_end || state.spec.bisect.value().settings.over != Over::kconfig) {
    return std::nullopt;
  }
  const Config& good = state.evidence.good_end();
  return needs_build(good) ? std::nullopt : read_if_present(kept_directory(good) / "config");
}

Kernel kernel_in(const fs::path& directory, const Config& config, const Machine& machine,
                 const StoredPlan& plan) {
  Kernel kernel{.release = trim(read_file(directory / "release")),
                .image = (directory / "vmlinuz").string(),
                .fingerprint = fingerprint_of(directory / "vmlinuz"),
                .ready_made = config.kernel.ready_made};
  if (const auto fault = broken_file(kernel)) {
    remove_tree(directory);
    throw BuildFault(BuildBlame::unknown, "{}", *fault);
  }
  if (is_present(directory / "initrd")) {
    kernel.initrds =
        with_microcode({(directory / "initrd").string()}, readable_entries(machine, plan.boot.method));
  }
  if (const auto fault = broken_file(kernel)) {
    // The build is sound, so this is the microcode of the default entry, and no fault of the source.
    throw Error("{}. Mend the default boot entry, and run `bootsift continue`.", *fault);
  }
  return kernel;
}

}  // namespace

std::optional<event::BuildEnded> run_open_build(const Machine& machine, const StoredPlan& plan,
                                                const State& state) {
  const auto [id, from_scratch] = state.boot.open_build.value();
  const Config& config = state.evidence.configs.at(id);
  const fs::path directory = run_directory(machine, state.id);
  const Duration available = time_available(state, wall_clock());
  try {
    const InstalledKernel installed = install_kernel(machine, plan,
                                                     {.config = config,
                                                      .inputs = directory / "inputs",
                                                      .log = build_log(directory, id),
                                                      .from_scratch = from_scratch,
                                                      .limit = std::min(plan.build.timeout, available),
                                                      .reader = state.spec.reader,
                                                      .installed = owners_releases(machine, state),
                                                      .run = fmt::format("{}-{}", state.id, state.spec.token),
                                                      .good_kconfig = kconfig_to_compare(state, config)});
    return event::BuildEnded{.kernel = kernel_in(installed.directory, config, machine, plan),
                             .identity = installed.identity,
                             .content = installed.content,
                             .was_kept = installed.was_kept,
                             .differences = installed.differences};
  } catch (const BuildTimeout& timeout) {
    if (available < plan.build.timeout) {
      return std::nullopt;
    }
    return event::BuildEnded{.failure = timeout.what()};
  } catch (const BuildFault& fault) {
    return event::BuildEnded{.failure = fault.what(), .blame = fault.blame()};
  }
}

std::optional<event::Withdrawn> bring_own_modules(const Machine& machine, const State& state,
                                                  ConfigId config) {
  const Config& next = state.evidence.configs.at(config);
  if (!has_kept_kernel(next)) {
    return std::nullopt;
  }
  const KeptKernels kept(machine, owners_releases(machine, state));
  const std::string key = kept_directory(next).filename().string();
  if (kept.is_whole(key)) {
    kept.bring_modules(key, state.spec.reader);
    return std::nullopt;
  }
  return event::Withdrawn{
      config, ConfigStatus::mismatch,
      fmt::format("/lib/modules/{} no longer holds the modules that it was built with", next.kernel.release),
      true};
}

}  // namespace bootsift

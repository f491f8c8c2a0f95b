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
  return lacks_kernel(good) ? std::nullopt : read_if_present(kept_directory(good) / "config");
}

/// Luck matters where separate builds are measured against each other.
bool wants_layouts(const StoredPlan& plan, const State& state, const Config& config) {
  if (!config.build || !plan.build.layouts.value_or(plan.build.command.empty())) {
    return false;
  }
  if (state.spec.bisect) {
    return state.spec.bisect->settings.signal == Signal::metric;
  }
  return std::ranges::any_of(state.evidence.configs, [&](const Config& other) {
    return !other.build || other.build->label != config.build->label;
  });
}

/// The same after a power cut, and no other config's or run's.
Strings layout_seeds(const State& state, ConfigId config) {
  constexpr int seeds_ahead = 5;
  const auto record = state.builds.find(config);
  const int first = record == state.builds.end() ? 0 : record->second.layouts;
  Strings seeds;
  for (int number = first; number < first + seeds_ahead; ++number) {
    seeds.push_back(build_number_from(fmt::format("{} {} {}", state.spec.token, config, number)));
  }
  return seeds;
}

Kernel kernel_in(const InstalledKernel& installed, const Config& config, const Machine& machine,
                 const StoredPlan& plan) {
  const fs::path& directory = installed.directory;
  Kernel kernel{.release = trim(read_file(directory / "release")),
                .image = installed.image.string(),
                .fingerprint = fingerprint_of(installed.image),
                .ready_made = config.kernel.ready_made,
                .layout = installed.layout};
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
    const InstalledKernel installed =
        install_kernel(machine, plan,
                       {.config = config,
                        .inputs = directory / "inputs",
                        .log = build_log(directory, id),
                        .from_scratch = from_scratch,
                        .limit = std::min(plan.build.timeout, available),
                        .reader = state.spec.reader,
                        .installed = owners_releases(machine, state),
                        .run = fmt::format("{}-{}", state.id, state.spec.token),
                        .layouts = wants_layouts(plan, state, config) ? layout_seeds(state, id) : Strings{},
                        .good_kconfig = kconfig_to_compare(state, config)});
    return event::BuildEnded{.kernel = kernel_in(installed, config, machine, plan),
                             .identity = installed.identity,
                             .content = installed.content,
                             .was_kept = installed.was_kept,
                             .is_relink = installed.is_relink,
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

std::optional<std::string> build_mismatch(const Machine& machine, const StoredPlan& plan,
                                          const Config& booted) {
  if (!booted.build || !plan.build.command.empty()) {
    return std::nullopt;
  }
  const std::string& layout = booted.kernel.layout;
  const auto number = layout.empty() ? read_fact(kept_directory(booted) / build_number_file) : layout;
  const auto version = machine.fact("/proc/sys/kernel/version");
  if (!number || !version || version->starts_with("#" + *number + " ")) {
    return std::nullopt;
  }
  return fmt::format("build '{}' of this kernel booted instead of #{}", *version, *number);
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

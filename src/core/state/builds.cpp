#include "core/state/builds.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/state/bookkeeping.hpp"
#include "core/state/observations.hpp"

namespace bootsift {
namespace {

void give_up_building(State& state, ConfigId config, ConfigStatus status, const std::string& reason) {
  state.builds[config].is_unbuildable = true;
  state.evidence.results.configs.at(config).is_broken = true;
  retire_config(state, config, status, reason);
}

void note_outage(State& state, const std::string& reason) {
  if (!state.outage) {
    state.outage = Outage{.since = state.latest};
  }
  state.outage->last_try = state.latest;
  state.outage->reason = reason;
  state.outage->was_tried_at_home = !state.boot.is_marked();
}

void note_failure(State& state, const event::BuildBegan& build, const event::BuildEnded& ended) {
  if (ended.blame == BuildBlame::mismatch) {
    give_up_building(state, build.config, ConfigStatus::mismatch, ended.failure);
    return;
  }
  BuildRecord& record = state.builds[build.config];
  record.was_compiled = true;
  ++record.failures;
  if (build.from_scratch) {
    state.confirmed_build_failures.insert(ended.failure);
  }
  if (ended.blame == BuildBlame::source || state.confirmed_build_failures.contains(ended.failure)) {
    give_up_building(state, build.config, ConfigStatus::skipped, "it cannot be built: " + ended.failure);
  }
}

/// Replaces the differences between the two files, which were all that `start` could know.
void take_differences(State& state, const Strings& differences) {
  if (differences.empty() || !state.evidence.observations.empty()) {
    return;
  }
  BisectSpec& spec = state.spec.bisect.value();
  spec.candidates.labels = differences;
  auto& configs = state.evidence.configs;
  configs.at(id_with_role(configs, Role::bad_end)).point = bad_end(spec);
}

bool is_one_kernel(const BuildRecord& a, const BuildRecord& b) {
  return (!a.identity.empty() && a.identity == b.identity) || (!a.content.empty() && a.content == b.content);
}

/// The earliest other config that is the same kernel, and for which `counts` holds.
template <typename Predicate>
std::optional<ConfigId> twin_of(const State& state, ConfigId config, Predicate counts) {
  for (const auto& [other, record] : state.builds) {
    if (other != config && !record.twin && is_one_kernel(record, state.builds.at(config)) && counts(other)) {
      return other;
    }
  }
  return std::nullopt;
}

void join_twin_in_bisection(State& state, ConfigId config) {
  const auto& configs = state.evidence.configs;
  const auto twin = twin_of(state, config, [&](ConfigId other) {
    // The test of a revert needs boots of its own, though the revert may well give a kernel that is known.
    return configs.at(other).reverted == configs.at(config).reverted;
  });
  if (twin) {
    state.builds.at(config).twin = twin;
    observe_duplicate(state, config, *twin);
  }
}

/// What the plan named: a build, or the files of a ready-made kernel.
std::string asked_for(const Config& config) {
  return config.build ? config.build->label : join(config.kernel.ready_made.value().paths, ", ");
}

/// A comparison of one kernel with itself would say "no change" of a difference that was never there. Rows
/// that ask for one kernel in the same words mean it, as a control.
void refuse_twin_in_matrix(State& state, ConfigId id) {
  const auto& configs = state.evidence.configs;
  const Config& config = configs.at(id);
  const auto twin = twin_of(state, id, [&](ConfigId other) {
    const Config& earlier = configs.at(other);
    return asked_for(earlier) != asked_for(config) && earlier.flags == config.flags &&
           !state.evidence.progress.at(other).retired;
  });
  if (twin) {
    state.builds.at(id).twin = twin;
    retire_config(state, id, ConfigStatus::skipped,
                  fmt::format("{} came out as the same kernel as '{}', so there is nothing to compare",
                              asked_for(config), configs.at(*twin).name));
  }
}

void note_success(State& state, ConfigId config, const event::BuildEnded& ended) {
  BuildRecord& record = state.builds[config];
  record.failures = 0;
  ++record.layouts;
  state.evidence.configs.at(config).kernel = ended.kernel;
  if (ended.is_relink) {
    return;
  }
  record.was_compiled = record.was_compiled || !ended.was_kept;
  record.identity = ended.identity;
  record.content = ended.content;
  state.evidence.results.configs.at(config).kernel = ended.kernel.release;
  if (state.evidence.configs.at(config).build && !state.spec.bisect && ended.kernel.layout.empty()) {
    state.evidence.results.configs.at(config).build = ended.identity;
  }
  // A kernel that is built again, as after `clean`, has its place already.
  if (std::exchange(record.was_observed, true)) {
    return;
  }
  if (!state.spec.bisect) {
    refuse_twin_in_matrix(state, config);
    return;
  }
  if (ended.differences) {
    take_differences(state, *ended.differences);
  }
  join_twin_in_bisection(state, config);
}

}  // namespace

void apply_build_end(State& state, const event::BuildBegan& build, const event::BuildEnded& ended) {
  if (state.builds[build.config].is_unbuildable) {
    return;
  }
  if (ended.blame == BuildBlame::builder) {
    note_outage(state, ended.failure);
    return;
  }
  state.outage.reset();
  if (ended.failure.empty()) {
    note_success(state, build.config, ended);
  } else {
    note_failure(state, build, ended);
  }
}

void note_cut_build(State& state, const event::BuildBegan& build) {
  // One cut may be the power's fault, even at home.
  constexpr int most_cuts = 3;
  BuildRecord& record = state.builds[build.config];
  record.was_compiled = true;
  if (++record.failures >= most_cuts) {
    give_up_building(state, build.config, ConfigStatus::skipped,
                     "it cannot be built: the machine went down each time");
  }
}

bool has_one_kernel_at_both_ends(const State& state) {
  const auto& configs = state.evidence.configs;
  const auto good = state.builds.find(id_with_role(configs, Role::good_end));
  const auto bad = state.builds.find(id_with_role(configs, Role::bad_end));
  return state.spec.bisect && good != state.builds.end() && bad != state.builds.end() &&
         (bad->second.twin == good->first || good->second.twin == bad->first);
}

}  // namespace bootsift

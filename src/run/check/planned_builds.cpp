#include "run/check/planned_builds.hpp"

#include <fmt/format.h>

#include <bit>

#include "machine/kbuild/workplace.hpp"
#include "run/check/expectation.hpp"
#include "run/check/in_use.hpp"

namespace bootsift {
namespace {

/// The first build is whole. A later one may compile one file or all, and is taken as half.
Duration guess_build_time(const BuildNeeds& needs, const BuildSettings& settings, std::size_t builds) {
  constexpr int builders_processors = 8;
  const int here = static_cast<int>(processors());
  const int jobs = settings.host.empty() ? std::min(settings.jobs.value_or(here), here)
                                         : settings.jobs.value_or(builders_processors);
  return needs.processor_time() / jobs * static_cast<std::int64_t>(builds + 1) / 2;
}

}  // namespace

std::vector<BuildSpec> distinct_builds(const RunSpec& spec) {
  const auto inputs = [](const BuildSpec& build) {
    return std::tie(build.commit, build.kconfig, build.options, build.patches);
  };
  std::vector<BuildSpec> builds;
  for (const auto& config : spec.configs) {
    if (config.build && std::ranges::find(builds, inputs(*config.build), inputs) == builds.end()) {
      builds.push_back(*config.build);
    }
  }
  return builds;
}

std::size_t expected_builds(const RunSpec& spec) {
  const std::size_t listed = distinct_builds(spec).size();
  return listed > 0 && spec.bisect
             ? listed + static_cast<std::size_t>(std::bit_width(spec.bisect->candidates.labels.size()))
             : listed;
}

std::optional<InUse> trimming_of(const Proposal& proposal, const BuildSpec& build) {
  if (build.modules_in_use.empty()) {
    return std::nullopt;
  }
  return InUse::from_text(proposal.inputs.at(build.modules_in_use));
}

BuildNeeds needs_of(const Proposal& proposal, const BuildSpec& build,
                    const std::optional<InUse>& trimmed_to) {
  return build_needs(build.kconfig.empty() ? "" : proposal.inputs.at(build.kconfig), build.options,
                     trimmed_to);
}

void estimate_builds(const Machine& machine, const Plan& plan, Proposal& proposal) {
  const std::size_t builds = expected_builds(proposal.spec);
  const BuildSpec first = distinct_builds(proposal.spec).at(0);
  const auto guess = [&](const std::optional<InUse>& trimmed_to) {
    return guess_build_time(needs_of(proposal, first, trimmed_to), plan.build, builds);
  };
  if (const auto earlier = earlier_build_time(machine, first)) {
    proposal.build_time = {*earlier * static_cast<std::int64_t>(builds), true};
  } else if (plan.build.command.empty()) {
    proposal.build_time = {guess(trimming_of(proposal, first)), false};
  }
  if (plan.build.trim || !plan.build.command.empty() || proposal.build_time.value().total < 2h) {
    return;
  }
  const Duration total = proposal.build_time.value().total;
  const double share = static_cast<double>(guess(find_in_use(machine, plan)).count()) /
                       static_cast<double>(std::max(guess(std::nullopt), Duration(1s)).count());
  if (share > 0 && share < 0.5) {
    proposal.findings.cautions.push_back(fmt::format(
        "the builds will take about {}. With [build] trim = true, which builds only the modules "
        "in use and no debug information, they would take about {}",
        format_duration(total), format_duration(std::chrono::duration_cast<Duration>(total * share))));
  }
}

}  // namespace bootsift

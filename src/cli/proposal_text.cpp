#include "cli/proposal_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.hpp"
#include "core/state/profiling.hpp"
#include "run/check/planned_builds.hpp"

namespace bootsift {

namespace {

std::string boots_text(const Proposal& proposal) {
  const std::string range =
      proposal.most_boots > proposal.boots ? fmt::format(" to {}", proposal.most_boots) : "";
  const int profiles = most_profile_trials(proposal.spec);
  return fmt::format("{}{}{} boots, {}the last one home; with retries, never more than {}",
                     proposal.spec.bisect ? "for a clear step, about " : "", proposal.boots, range,
                     profiles > 0 ? fmt::format("up to {} of them for profiles, and ", profiles) : "",
                     proposal.spec.max_reboots);
}

std::string time_text(const Proposal& proposal) {
  const Expectation& expected = proposal.spec.expected;
  std::string text = "about " + format_duration(proposal.time);
  if (proposal.most_time > proposal.time) {
    text += " to " + format_duration(proposal.most_time);
  }
  text += expected.reboot ? fmt::format(", at this machine's {} a reboot", format_duration(*expected.reboot))
                          : ", guessing a minute a reboot";
  if (expected.grace > 0s) {
    text += fmt::format(" and {} of warning before it", format_duration(expected.grace));
  }
  const std::size_t builds = expected_builds(proposal.spec);
  const std::string builds_text = (proposal.spec.bisect ? "about " : "") + counted(builds, "build");
  if (const auto& time = proposal.build_time) {
    text += fmt::format(", with {} for {} ({})", format_duration(time->total), builds_text,
                        time->is_measured ? "as in an earlier run" : "guessed from the kconfig");
  }
  if (std::ranges::any_of(expected.benchmarks, [](const auto& time) { return !time; })) {
    text += ", plus the benchmarks, which `bootsift try` would time";
  }
  if (builds > 0 && !proposal.build_time) {
    text += ", plus " + builds_text;
  }
  return text;
}

}  // namespace

std::string describe_proposal(const Proposal& proposal) {
  const RunSpec& spec = proposal.spec;
  const std::string scope =
      spec.bisect ? fmt::format("a bisection over {}, with {}", spelling(spec.bisect->settings.over),
                                counted(spec.bisect->candidates.labels.size(), "candidate"))
                  : counted(spec.configs.size(), "config");
  std::string text = fmt::format("The plan '{}': {}; {}\n\n", spec.name, scope,
                                 spec.benchmarks.empty() ? "no benchmarks" : join(spec.benchmarks, ", "));
  for (const auto& config : spec.configs) {
    text +=
        fmt::format("  {}{}\n    {}\n", config.name, &config == &spec.configs.front() ? "  (baseline)" : "",
                    format_words(trial_line(spec.recipe, config.flags, "ID")));
    if (!config.sysctls.empty()) {
      text += fmt::format("    then sysctl {}\n", sysctls_text(config));
    }
  }
  std::vector<Strings> rows{{"Home", trim(spec.home.release + " " + format_words(spec.home.line))},
                            {"Loader", spec.method == Method::automatic
                                           ? "unknown"
                                           : spelling(spec.method) + ", since " + proposal.method_reason},
                            {"Boots", boots_text(proposal)},
                            {"Time", time_text(proposal)}};
  if (spec.bisect && spec.bisect->settings.over == Over::flags) {
    rows.insert(rows.begin(), {{"Kernel", spec.configs.front().kernel.release},
                               {"Candidates", join(spec.bisect->candidates.labels, " ")}});
  }
  if (spec.not_before) {
    rows.push_back({"Starts", format_time(*spec.not_before)});
  }
  if (spec.deadline) {
    rows.push_back({"Home by", format_time(*spec.deadline) +
                                   (spec.shared_deadline ? ", sharing the time with the other plans" : "")});
  }
  const auto add = [&](const char* heading, const Strings& lines) {
    for (const auto& line : lines) {
      rows.push_back({&line == &lines.front() ? heading : "", line});
    }
  };
  add("Writes", proposal.findings.files);
  add("Survives", proposal.findings.survived);
  add("Needs a person", proposal.findings.not_survived);
  add("Notes", proposal.findings.notes);
  return text + "\n" + columns(rows);
}

bool report_findings(const Findings& findings) {
  for (const auto& warning : findings.warnings) {
    warn(warning);
  }
  for (const auto& caution : findings.cautions) {
    warn(caution);
  }
  for (const auto& refusal : findings.refusals) {
    complain(refusal);
  }
  return findings.refusals.empty();
}

}  // namespace bootsift

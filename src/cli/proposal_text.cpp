#include "cli/proposal_text.hpp"

#include <fmt/core.h>

#include "cli/console.hpp"

namespace bootsift {

std::string describe_proposal(const Proposal& proposal, const Plan& plan) {
  constexpr Duration usual_reboot = 1min;
  const RunSpec& spec = proposal.spec;
  const std::string scope = spec.bisect
                                ? fmt::format("a bisection over {}, with {}", spec.bisect->settings.over,
                                              counted(spec.bisect->candidates.labels.size(), "candidate"))
                                : counted(spec.configs.size(), "config");
  std::string text = fmt::format("Plan {}: {}; {}\n\n", spec.name, scope,
                                 spec.benchmarks.empty() ? "no benchmarks" : join(spec.benchmarks, ", "));
  for (const auto& config : spec.configs) {
    text +=
        fmt::format("  {}{}\n    {}\n", config.name, &config == &spec.configs.front() ? "  (baseline)" : "",
                    format_words(trial_line(spec.recipe, config.flags, "ID")));
  }
  std::vector<Strings> rows{
      {"Home", trim(spec.home.release + " " + format_words(spec.home.line))},
      {"Loader", spec.method.empty() ? "none" : spec.method},
      {"Boots", fmt::format("{}{} boots, the last one home; never more than {}",
                            spec.bisect ? "for a clear step, about " : "", proposal.boots, spec.max_reboots)},
      {"Time", fmt::format("about {} at a minute a reboot, plus the benchmarks",
                           format_duration((usual_reboot + plan.boot.grace) * proposal.boots))}};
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
  for (const auto& refusal : findings.refusals) {
    complain(refusal);
  }
  return findings.refusals.empty();
}

}  // namespace bootsift

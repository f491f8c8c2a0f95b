#include "run/check/flag_checks.hpp"

#include <fmt/format.h>

#include "core/kernel/flag_check.hpp"
#include "machine/probes/facts.hpp"

namespace bootsift {
namespace {

void inspect_quotes(const Words& inherited, Findings& findings) {
  for (const auto& word : inherited) {
    const Words followed{word, "next"};
    if (parse_words(format_words(followed)) != followed) {
      findings.refusals.push_back(fmt::format(
          "`{}` on the home line leaves a quote open, and would swallow a trial's flags. Close the quote.",
          word));
    }
  }
}

void inspect_spelling(const Words& varied, const std::string& architecture, Findings& findings) {
  for (const auto& word : varied) {
    if (const auto fault = flag_fault(word, architecture)) {
      findings.refusals.push_back(*fault + " To boot it anyway, set [boot] unchecked_flags = true.");
    }
  }
}

void inspect_equal_meanings(const Machine& machine, const RunSpec& spec, const std::string& architecture,
                            Findings& findings) {
  const bool has_meltdown =
      machine.fact("/sys/devices/system/cpu/vulnerabilities/meltdown") != "Not affected";
  std::string advice;
  if (!has_meltdown) {
    advice = fmt::format(" on this CPU, which has no Meltdown. To measure PTI here, force it with {}",
                         architecture == "aarch64" ? "kpti=1" : "pti=on");
  }
  std::map<std::tuple<std::string, Strings, Words>, const Config*> first_with_meaning;
  for (const auto& config : spec.configs) {
    const auto [place, is_new] = first_with_meaning.try_emplace(
        {config.kernel.image, config.kernel.initrds, effective_flags(config.flags, has_meltdown)}, &config);
    const Config& first = *place->second;
    if (!is_new && !has_kept_kernel(config) && first.flags != config.flags) {
      findings.warnings.push_back(fmt::format("'{}' and '{}' cannot differ: their flags mean the same{}",
                                              first.name, config.name, advice));
    }
  }
}

/// Like any varied word, one config's `root=` takes the inherited one from all the others.
void inspect_roots(const RunSpec& spec, Findings& findings) {
  const bool is_varied = last_value(spec.recipe.varied, "root") && last_value(spec.home.line, "root");
  for (const auto& config : spec.configs) {
    if (is_varied && !last_value(config.flags, "root")) {
      findings.refusals.push_back(
          fmt::format("another config sets root=, so '{}' would have none. Give it one too.", config.name));
    }
  }
}

}  // namespace

void inspect_flags(const Machine& machine, const Plan& plan, const RunSpec& spec, Findings& findings) {
  const std::string architecture = read_architecture(machine);
  inspect_quotes(spec.recipe.inherited, findings);
  if (!plan.boot.unchecked_flags) {
    inspect_spelling(spec.recipe.varied, architecture, findings);
  }
  inspect_equal_meanings(machine, spec, architecture, findings);
  inspect_roots(spec, findings);
}

}  // namespace bootsift

#include "report/analysis/masking.hpp"

#include <fmt/format.h>

#include "core/base/secrets.hpp"

namespace bootsift {
namespace {

template <typename... Texts>
void mask(Texts&... texts) {
  ((texts = mask_secrets(texts)), ...);
}

void mask_each(Strings& texts) {
  for (auto& text : texts) {
    mask(text);
  }
}

void mask_config(ConfigResult& config) {
  mask(config.name, config.flags, config.sysctls, config.problem, config.last_words);
  for (auto& alarm : config.alarms) {
    mask(alarm.signature, alarm.text);
  }
  for (auto& [axis, value] : config.axes) {
    mask(value);
  }
  for (auto& [name, value] : config.facts.system) {
    mask(value);
  }
  for (auto& failure : config.failures) {
    mask(failure.reason);
  }
}

void mask_bisection(BisectSummary& summary) {
  mask(summary.settings.good.text, summary.settings.bad.text);
  mask_each(summary.settings.flags);
  mask_each(summary.notes);
  for (auto* const names : {&summary.culprits, &summary.suspects}) {
    for (auto& name : *names) {
      mask(name.label);
    }
  }
  for (auto& point : summary.points) {
    mask(point.name.label, point.why_bad);
  }
  for (auto& [from, to] : summary.rest) {
    mask(from, to);
  }
}

}  // namespace

ReportInput without_secrets(ReportInput input) {
  mask(input.reason);
  mask_each(input.warnings);
  std::map<std::string, int> uses;
  std::map<std::string, std::string> masked_names;
  for (auto& config : input.results.configs) {
    std::string& masked_name = masked_names[config.name];
    mask_config(config);
    // Two may have differed only in a password.
    if (const int use = ++uses[config.name]; use > 1) {
      config.name += fmt::format(" #{}", use);
    }
    masked_name = config.name;
  }
  for (auto& profile : input.profiles) {
    mask(profile.problem);
    profile.reference.config = masked_names[profile.reference.config];
    profile.config.config = masked_names[profile.config.config];
  }
  if (input.bisect) {
    mask_bisection(*input.bisect);
  }
  return input;
}

}  // namespace bootsift

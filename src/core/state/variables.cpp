#include "core/state/variables.hpp"

#include <fmt/format.h>

namespace bootsift {

Variables run_variables(const State& state) {
  Variables variables{{"BOOTSIFT_RUN", std::to_string(state.id)},
                      {"BOOTSIFT_NAME", state.spec.name},
                      {"BOOTSIFT_STATE", spelling(state.phase)},
                      {"BOOTSIFT_BOOT", std::to_string(state.reboots)},
                      {"BOOTSIFT_RELEASE", state.boot.release},
                      {"BOOTSIFT_CONFIG", ""},
                      {"BOOTSIFT_FLAGS", ""}};
  const auto describe = [&](const Config& config) {
    variables["BOOTSIFT_CONFIG"] = config.name;
    variables["BOOTSIFT_FLAGS"] = format_words(config.flags);
  };
  if (state.pending) {
    const Config& next = state.evidence.configs.at(state.pending->arming.trial.config);
    describe(next);
    variables["BOOTSIFT_RELEASE"] = next.kernel.release;
  } else if (state.boot.trial) {
    describe(state.evidence.configs.at(state.boot.trial->trial.config));
  }
  return variables;
}

std::string failure_summary(const State& state) {
  constexpr std::size_t most = 10;
  Strings lines;
  for (const auto& failure : state.failures) {
    add_once(lines, failure);
  }
  if (const std::size_t all = lines.size(); all > most) {
    lines.resize(most - 1);
    lines.push_back(fmt::format("and {} more", all - lines.size()));
  }
  return join(lines, "\n");
}

}  // namespace bootsift

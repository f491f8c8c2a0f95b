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
  if (const auto& trial = state.pending ? state.pending->arming : state.boot.trial) {
    const Config& config = state.evidence.configs.at(trial->trial.config);
    variables["BOOTSIFT_RELEASE"] = state.pending ? config.kernel.release : state.boot.release;
    variables["BOOTSIFT_CONFIG"] = config.name;
    variables["BOOTSIFT_FLAGS"] = format_words(config.flags);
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

#include "run/hooks.hpp"

#include "plan/shell.hpp"
#include "run/variables.hpp"
#include "system/error.hpp"

namespace bootsift {

std::optional<std::string> run_hook(const Plan& plan, const State& state, const fs::path& run_directory,
                                    const std::string& name, Variables variables) {
  const auto script = plan.hooks.commands.find(name);
  if (script == plan.hooks.commands.end()) {
    return std::nullopt;
  }
  variables.merge(run_variables(state));
  variables.insert({{"BOOTSIFT_HOOK", name},
                    {"BOOTSIFT_RUN_DIR", run_directory.string()},
                    {"BOOTSIFT_REPORT", (run_directory / "report.txt").string()},
                    {"BOOTSIFT_BENCHMARK", ""},
                    {"BOOTSIFT_FAILURE", ""}});
  Command command = plan_command(plan.origin, script->second, variables, plan.hooks.timeout);
  command.leave_background = true;
  try {
    run_checked(command, fmt::format("the {} hook", name));
  } catch (const Error& error) {
    return error.what();
  }
  return std::nullopt;
}

}  // namespace bootsift

#include "run/queue/hooks.hpp"

#include "core/base/error.hpp"
#include "core/base/secrets.hpp"
#include "core/state/variables.hpp"
#include "machine/plan/shell.hpp"
#include "run/store/run_files.hpp"

namespace bootsift {

std::optional<std::string> run_hook(const StoredPlan& plan, const State& state, const fs::path& run_directory,
                                    const std::string& name, Variables variables) {
  const auto script = plan.hooks.commands.find(name);
  if (script == plan.hooks.commands.end()) {
    return std::nullopt;
  }
  // The sample hooks send this on.
  variables["BOOTSIFT_FAILURE"] = mask_secrets(variables["BOOTSIFT_FAILURE"]);
  variables.merge(run_variables(state));
  variables.insert({{"BOOTSIFT_HOOK", name},
                    {"BOOTSIFT_RUN_DIR", run_directory.string()},
                    {"BOOTSIFT_REPORT", (run_directory / "report.txt").string()},
                    {"BOOTSIFT_BENCHMARK", ""}});
  Command command = plan_command(plan.origin, script->second, variables, plan.hooks.timeout);
  command.leave_background = true;
  try {
    const Outcome outcome = run(command);
    // It may have left files in BOOTSIFT_RUN_DIR.
    protect_run(run_directory, state.spec.reader);
    return outcome.succeeded() ? std::nullopt
                               : std::optional(fmt::format("the {} hook {}", name, outcome.describe()));
  } catch (const Error& error) {
    return fmt::format("the {} hook: {}", name, error.what());
  }
}

}  // namespace bootsift

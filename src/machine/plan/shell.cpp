#include "machine/plan/shell.hpp"

#include "machine/system/machine.hpp"

namespace bootsift {

Command plan_command(const Origin& origin, const std::string& script, const Variables& variables,
                     Duration timeout) {
  Variables environment = variables;
  environment.insert(origin.env.begin(), origin.env.end());
  environment.insert({{"LC_ALL", "C"}, {"BOOTSIFT", own_binary().string()}});
  return {.arguments = {"/bin/sh", "-c", script},
          .environment = environment,
          .directory = origin.directory,
          .timeout = timeout};
}

Command boot_command(const Origin& origin, const std::string& script, const Variables& variables) {
  Command command = plan_command(origin, script, variables, 5min);
  command.uninterruptible = true;
  if (!is_present(command.directory)) {
    command.directory = "/";
  }
  return command;
}

}  // namespace bootsift

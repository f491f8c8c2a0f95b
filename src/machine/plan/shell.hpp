#pragma once

#include "core/model/plan.hpp"
#include "machine/system/process.hpp"

namespace bootsift {

/// One of the plan's commands, for /bin/sh in the plan's directory. Values reach it as `variables`, never
/// by pasting, and its environment is the same before a reboot and after.
Command plan_command(const Origin& origin, const std::string& script, const Variables& variables,
                     Duration timeout);

/// One of the commands of [boot]. It is never interrupted, and runs even if the plan's directory is gone.
Command boot_command(const Origin& origin, const std::string& script, const Variables& variables = {});

}  // namespace bootsift

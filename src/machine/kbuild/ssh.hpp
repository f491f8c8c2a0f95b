#pragma once

#include "core/model/plan.hpp"
#include "machine/system/process.hpp"

namespace bootsift {

/// Runs a script in the builder's /bin/sh, as the user who ran `start`. It never prompts, uses no agent, and
/// accepts only a host key that is already known.
Command ssh_command(const Origin& origin, const BuildSettings& settings, const std::string& script);

/// The same command as a person would type it, without the script.
std::string ssh_as_typed(const BuildSettings& settings);

}  // namespace bootsift

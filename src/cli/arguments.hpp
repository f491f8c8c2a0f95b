#pragma once

#include "cli/command.hpp"

namespace bootsift {

/// Takes a leading `--root DIR` off the arguments.
Machine take_root(Strings& arguments);

/// The arguments begin with the command's name. Anything wrong is an InputError.
Invocation parse_arguments(const CommandSpec& command, const Machine& machine, const Strings& arguments);

std::string command_help(const CommandSpec& command);

}  // namespace bootsift

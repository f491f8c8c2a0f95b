#pragma once

#include "machine/loaders/loader.hpp"

namespace bootsift {

/// Arms and disarms with the plan's own commands.
std::unique_ptr<Loader> make_command_loader(const BootSettings& settings, const Origin& origin);

}  // namespace bootsift

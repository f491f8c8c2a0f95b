#pragma once

#include "boot/loader.hpp"

namespace bootsift {

/// A one-shot of bootsift's own: a block in custom.cfg, an entry in bootsift.cfg and a variable in grubenv.
/// Throws an Error if the machine has no grub.cfg.
std::unique_ptr<Loader> make_grub_loader(const Machine& machine, const BootSettings& settings);

}  // namespace bootsift

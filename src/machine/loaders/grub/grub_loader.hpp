#pragma once

#include "machine/loaders/loader.hpp"

namespace bootsift {

/// A one-shot of bootsift's own: a block in custom.cfg, an entry in bootsift.cfg and a variable on disk.
/// This serves `bls` too. A trial is then no BLS file, so it cannot become entry 0 or the saved default, and
/// grub2-mkconfig cannot rewrite it. Throws an Error if the machine has no grub.cfg.
std::unique_ptr<Loader> make_grub_loader(const Machine& machine, const BootSettings& settings);

}  // namespace bootsift

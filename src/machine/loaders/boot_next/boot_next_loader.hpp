#pragma once

#include "machine/loaders/loader.hpp"

namespace bootsift {

/// The method `efi`: a firmware entry that starts the kernel's EFI stub, is not in BootOrder, and is chosen
/// through BootNext.
std::unique_ptr<Loader> make_boot_next_loader(const Machine& machine);

}  // namespace bootsift

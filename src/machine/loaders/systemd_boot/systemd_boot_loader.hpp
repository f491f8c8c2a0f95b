#pragma once

#include "machine/loaders/loader.hpp"

namespace bootsift {

/// An entry file that is never the default, chosen through the EFI variable LoaderEntryOneShot.
std::unique_ptr<Loader> make_systemd_boot_loader(const Machine& machine);

}  // namespace bootsift

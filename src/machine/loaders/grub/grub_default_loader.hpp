#pragma once

#include "machine/loaders/loader.hpp"

namespace bootsift {

/// Makes the trial GRUB's default until bootsift next runs: for machines where GRUB can write nowhere.
std::unique_ptr<Loader> make_grub_default_loader(const Machine& machine);

}  // namespace bootsift

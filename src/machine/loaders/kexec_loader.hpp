#pragma once

#include "machine/loaders/loader.hpp"

namespace bootsift {

/// Loads the trial into memory. Nothing on disk changes, so any reset is home.
std::unique_ptr<Loader> make_kexec_loader(const Machine& machine);

/// Whether the next reboot is to be a kexec into a trial.
bool holds_kexec_trial(const Machine& machine);

/// Drops a loaded kernel, whoever loaded it.
void unload_kexec(const Machine& machine);

}  // namespace bootsift

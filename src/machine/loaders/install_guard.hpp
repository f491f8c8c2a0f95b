#pragma once

#include "machine/loaders/loader.hpp"

namespace bootsift {

/// The loader, made to keep a trial's flags out of kernels that are installed during the trial.
///
/// With no /etc/kernel/cmdline, the install hooks of Fedora and systemd copy /proc/cmdline into a new
/// kernel's entry. So that file is lent, with the home line, for as long as trials last. An entry that got a
/// trial's line all the same is given the home line.
std::unique_ptr<Loader> with_install_guard(const Machine& machine, std::unique_ptr<Loader> loader);

}  // namespace bootsift

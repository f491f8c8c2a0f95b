#pragma once

#include "machine/loaders/loader.hpp"

namespace bootsift {

/// The Raspberry Pi's one-shot: a reboot with the flag `tryboot` has the firmware read tryboot.txt, once, in
/// place of config.txt.
std::unique_ptr<Loader> make_tryboot_loader(const Machine& machine);

/// The directory with config.txt, as the machine names it, if this is a Raspberry Pi.
std::optional<fs::path> find_pi_firmware(const Machine& machine);

/// Whether the next reboot must carry the flag.
bool holds_tryboot_trial(const Machine& machine);

}  // namespace bootsift

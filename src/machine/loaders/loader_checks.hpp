#pragma once

#include "machine/loaders/loader.hpp"

namespace bootsift {

/// Refuses a line that the kernel would cut short. `added` counts the bytes that the loader puts in front.
void inspect_length(const BootRequest& request, std::size_t added, Findings& findings);

/// For loaders that cannot give a unified kernel image another command line.
void refuse_unified_image(const Kernel& kernel, Findings& findings);

/// For loaders that have the firmware start the kernel's own EFI stub. `starter` names the loader.
void inspect_efi_stub(const Machine& machine, const Kernel& kernel, std::string_view starter,
                      Findings& findings);

/// Refuses a path, as the machine names it, that is on a read-only mount.
void require_writable(const Machine& machine, const fs::path& path, Findings& findings);

/// For arming: the machine may have changed since `start`. Throws the first refusal as an Error.
void require_fit(const Loader& loader, const std::optional<BootRequest>& request = std::nullopt);

}  // namespace bootsift

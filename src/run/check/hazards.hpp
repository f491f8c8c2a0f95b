#pragma once

#include "core/model/findings.hpp"
#include "core/state/events.hpp"
#include "machine/loaders/loader.hpp"

namespace bootsift {

/// Under Secure Boot, refuses an installed kernel that has no signature.
void inspect_signature(const Machine& machine, Method method, const std::vector<MenuEntry>& menu,
                       const Kernel& kernel, Findings& findings);

/// On an ostree system, refuses what would leave the running deployment.
void inspect_deployment(const Machine& machine, const RunSpec& spec, std::vector<MenuEntry> menu,
                        const Kernel& kernel, Findings& findings);

/// Warns of loaded out-of-tree modules that a kernel does not have.
void inspect_modules(const Machine& machine, const std::string& release, Findings& findings);

/// The same for a kernel that is not installed. `paths` is any text with the paths of its modules.
void inspect_modules_among(const Machine& machine, const std::string& release, const std::string& paths,
                           Findings& findings);

}  // namespace bootsift

#pragma once

#include "core/model/config.hpp"
#include "machine/kbuild/make.hpp"

namespace bootsift {

/// From the kconfig that a plan asks for to the one that is built.

/// The spec's base, with its lines laid over it. `inputs` holds its files.
std::string wanted_kconfig(const BuildSpec& spec, const fs::path& inputs);

/// Completes `wanted` as olddefconfig does, without the files that only a distribution has, and trimmed if
/// the spec says so. Returns the final .config, which the next build uses.
std::string configure(Make& make, const std::string& wanted, const BuildSpec& spec, const fs::path& inputs,
                      const SourceTree& source, const Revision& revision);

/// Throws a BuildFault that names each line of the config's build that `final_kconfig` does not obey, and
/// why.
void require_options(const Config& config, const std::string& final_kconfig, const SourceTree& source,
                     const Revision& revision);

/// What a kconfig bisection has to search between the kconfigs of its ends. `is_final` says that the build
/// completed them.
Strings options_between(const std::string& good, const std::string& bad, bool is_final,
                        const SourceTree& source, const Revision& revision);

}  // namespace bootsift

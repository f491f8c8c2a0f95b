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

/// The last result of configure(). Kconfig takes seconds, and most steps of a bisection would only repeat it.
class LastKconfig {
 public:
  /// `request` is a digest of all that configure() goes by, other than the source.
  LastKconfig(fs::path file, std::string request) : file_(std::move(file)), request_(std::move(request)) {}

  /// Nothing if the request is another, or if the source has changed in a way that Kconfig could see.
  [[nodiscard]] std::optional<std::string> find(const SourceTree& source, const Revision& revision) const;
  void keep(const Revision& revision, const std::string& kconfig) const;

 private:
  fs::path file_;
  std::string request_;
};

/// Throws a BuildFault that names each line of the config's build that `final_kconfig` does not obey, and
/// why.
void require_options(const Config& config, const std::string& final_kconfig, const SourceTree& source,
                     const Revision& revision);

/// What a kconfig bisection has to search between the kconfigs of its ends. `is_final` says that the build
/// completed them.
Strings options_between(const std::string& good, const std::string& bad, bool is_final,
                        const SourceTree& source, const Revision& revision);

}  // namespace bootsift

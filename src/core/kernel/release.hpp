#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// The words of a release that say what kind of kernel it is, and not which version: "rt" and "amd" for
/// 6.1.0-12-rt-amd64, as for 6.12.43+deb13-rt-amd64.
Strings flavour_of(std::string_view release);

/// "6.12.0-3-amd64" is upstream's v6.12, and "6.13.0-0.rc2.22.fc42" its v6.13-rc2. Nothing for a snapshot
/// between two tags, or for what is no release.
std::optional<std::string> upstream_tag(std::string_view release);

}  // namespace bootsift

#pragma once

#include "core/base/clock.hpp"
#include "core/kernel/kconfig_trim.hpp"

namespace bootsift {

/// What building a kconfig will take, as far as that shows before Kconfig has run.

struct NeededTool {
  std::string program;
  std::string package;
  /// The option that calls for it.
  std::string option;
};

struct BuildNeeds {
  std::uint64_t built_in = 0;
  std::uint64_t modules = 0;
  bool has_debug_info = false;
  std::vector<NeededTool> tools;

  /// For a build from nothing, on one processor. Rough, as is the next.
  [[nodiscard]] Duration processor_time() const;
  [[nodiscard]] std::uint64_t mebibytes_of_objects() const;
};

/// `trimmed_to` is nothing without `trim`.
BuildNeeds build_needs(std::string_view base, const Strings& options, const std::optional<InUse>& trimmed_to);

}  // namespace bootsift

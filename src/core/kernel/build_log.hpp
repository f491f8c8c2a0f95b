#pragma once

#include "core/base/text.hpp"

namespace bootsift {

struct BuildError {
  std::string line;
  /// A compiler or linker objects to the source, as opposed to dying or to finding its own files damaged.
  bool is_in_source = false;
};

/// make's last lines only say that it failed. The first error says why.
std::optional<BuildError> first_build_error(std::string_view printed);

}  // namespace bootsift

#pragma once

#include "system/text.hpp"

namespace bootsift {

/// What looking at the machine showed, before anything is changed.
struct Findings {
  /// Each names a reason not to start, and the way out.
  Strings refusals;
  Strings warnings;
  Strings notes;
  /// What a run would write, as the machine names it.
  Strings files;
};

/// Many configs share one fault, which is worth saying once.
inline void add_once(Strings& list, const std::string& text) {
  if (!is_one_of(text, list)) {
    list.push_back(text);
  }
}

}  // namespace bootsift

#pragma once

#include "core/model/stored_plan.hpp"
#include "core/state/state.hpp"

namespace bootsift {

struct Marking {
  event::Marked marked;
  /// "1a2b3c4d5e6f", or "12 candidates".
  std::string subject;
  /// Set if the measurements say otherwise.
  std::optional<std::string> doubt;
};

/// What `bootsift mark` means for this bisection. With no name, it is the kernel that was last booted. A mark
/// that cannot be right is an InputError.
Marking marking_for(const State& state, const StoredPlan& plan, Mark::Kind kind,
                    const std::optional<std::string>& name);

}  // namespace bootsift

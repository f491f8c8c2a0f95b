#pragma once

#include "core/model/bisection_draft.hpp"
#include "machine/system/files.hpp"

namespace bootsift {

/// The text of a matrix plan, with a bisection in place of its configs. `benchmark` is as [bisect] takes it,
/// and `inputs` holds the files that the draft names.
std::string bisection_plan(const std::string& matrix_plan, const std::string& name,
                           const std::string& benchmark, const BisectionDraft& draft, const fs::path& inputs);

}  // namespace bootsift

#pragma once

#include "core/model/candidates.hpp"

namespace bootsift {

/// The history of the kept commits alone: each one's parents become its nearest kept ancestors.
Candidates keep_only(const Candidates& all, const std::vector<bool>& kept);

}  // namespace bootsift

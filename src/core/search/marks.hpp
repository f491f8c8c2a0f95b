#pragma once

#include "core/search/bisect_spec.hpp"

namespace bootsift {

/// For each candidate of a history: whether it is this one, or descends from it.
std::vector<bool> descendants_of(const Candidates& candidates, std::uint32_t index);

/// The candidates that `last` holds and the point `before` does not.
std::vector<std::uint32_t> commits_after(const Candidates& candidates, const Point& before,
                                         std::uint32_t last);

/// The plan's marks, then the owner's. Of several on one point, only the latest counts.
std::vector<Mark> marks_in_force(const BisectSpec& spec, const std::vector<std::vector<Mark>>& later);

/// Whether any candidate could be the culprit if all these marks are right.
bool leave_a_suspect(const BisectSpec& spec, const std::vector<Mark>& marks);

}  // namespace bootsift

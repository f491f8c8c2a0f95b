#pragma once

#include "core/search/bisector.hpp"
#include "core/search/partition.hpp"

namespace bootsift::engine {

/// For each commit, whether it belongs.
using CommitSet = std::vector<bool>;

/// The commits and their ancestors.
CommitSet ancestors_of(const Parents& parents, const std::vector<Commit>& commits);
/// The commits and their descendants.
CommitSet descendants_of(const Parents& parents, const std::vector<Commit>& commits);

/// The candidates that bear a mark of this kind.
std::vector<Commit> marked(const std::vector<Mark>& marks, Mark::Kind kind);
/// The commits that the marks leave as suspects.
CommitSet allowed_by(const Parents& parents, const std::vector<Mark>& marks);
/// Each commit's weight before any boot, from the marks and the favourites.
std::vector<double> prior_of(const BisectQuestion& question);

}  // namespace bootsift::engine

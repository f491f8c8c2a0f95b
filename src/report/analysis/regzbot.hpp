#pragma once

#include "report/analysis/bisect_summary.hpp"

namespace bootsift {

/// What follows "#regzbot introduced:": a commit, or a range of commits or of upstream's tags. Nothing where
/// the search has none to give, as between two of a distribution's builds of one version.
std::optional<std::string> introduced(const BisectSummary& summary);

}  // namespace bootsift

#pragma once

#include "core/model/config.hpp"

namespace bootsift {

/// What a bisection plan must say in order to search between two configs of a matrix.
struct BisectionDraft {
  Over over = Over::flags;
  std::string good;
  /// Over patches, the files of the series. Otherwise one text.
  Strings bad;
  /// Over flags: the kernel. Otherwise empty.
  Strings kernel;
  /// Those that both ends have.
  Words flags;
  /// How both ends are built, if either was. Its files are named as among the run's inputs.
  std::optional<BuildSpec> build;
};

/// `installed` are the machine's releases. An Error if no kind of bisection fits what the two differ in.
BisectionDraft draft_bisection(const Config& good, const Config& bad, const Strings& installed);

}  // namespace bootsift

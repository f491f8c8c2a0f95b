#pragma once

#include "core/model/config.hpp"
#include "core/model/stored_plan.hpp"
#include "machine/system/machine.hpp"
#include "machine/system/privacy.hpp"

namespace bootsift {

struct BuildOrder {
  BuildSpec spec;
  /// Holds the files that the spec names.
  fs::path inputs;
  fs::path log;
  /// From an empty directory, and without ccache.
  bool from_scratch = false;
  Duration limit{};
  Reader reader;
  /// The releases of the machine's own kernels.
  Strings installed;
};

struct Build {
  /// Among the kept kernels.
  fs::path directory;
  /// Equal for two builds that have the same source and whose kconfigs came out the same.
  std::string identity;
  bool was_kept = false;
};

/// Builds one kernel, unless it has been built before. Throws a BuildFault if the source cannot be built.
Build build_kernel(const Machine& machine, const StoredPlan& plan, const BuildOrder& order);

}  // namespace bootsift

#pragma once

#include <memory>

#include "core/model/plan.hpp"
#include "machine/kbuild/build_log.hpp"
#include "machine/kbuild/source_tree.hpp"

namespace bootsift {

/// Where kernels are compiled: a directory on this machine or on another. It holds `source`, `objects`,
/// `output` and `kconfig`, and lasts from one build to the next, so that builds are incremental.
class Workplace {
 public:
  virtual ~Workplace() = default;

  /// Leaves exactly this revision in `source`, and `output` empty. From scratch, the objects go too.
  virtual void prepare(const SourceTree& source, const Revision& revision, bool from_scratch) = 0;

  /// Runs a script in `source`, with `variables` and with BOOTSIFT_OBJECTS, BOOTSIFT_OUT, BOOTSIFT_LD,
  /// BOOTSIFT_KCONFIG and BOOTSIFT_JOBS. A failure is a BuildFault.
  virtual void run_step(std::string_view what, const std::string& script) = 0;

  /// A file, named from the top of the workplace.
  virtual void write(const std::string& name, const std::string& text) = 0;
  virtual std::string read(const std::string& name) = 0;

  /// Moves what is in `output` to an empty directory of this machine.
  virtual void deliver(const fs::path& directory) = 0;

  /// Laid over the workplace's own.
  Variables variables;
};

/// The default of [build] jobs on this machine.
unsigned processors();

/// `directory` is where `source` keeps its checkout.
std::unique_ptr<Workplace> local_workplace(const Origin& origin, const fs::path& directory, BuildLog& log);

/// On [build] host. `name` tells this workplace from the others there, and `scratch` is a private directory
/// of this machine.
std::unique_ptr<Workplace> remote_workplace(const Origin& origin, const BuildSettings& settings,
                                            const std::string& name, const fs::path& scratch, BuildLog& log);

}  // namespace bootsift

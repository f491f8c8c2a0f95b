#pragma once

#include "core/state/progress.hpp"
#include "run/store/store.hpp"

namespace bootsift {

/// As last published, which anyone may read. progress_of() a run's state is newer.
Progress published_progress(const Machine& machine, int run);

/// The runs as this user may see them: everything for root, their own runs for whoever started one through
/// sudo, and only the progress of the rest.
class RunReader {
 public:
  explicit RunReader(const Machine& machine);

  /// Changes with every write to the state, and opens nothing.
  static std::string version(const Machine& machine);

  /// As the Store's.
  [[nodiscard]] std::vector<int> runs() const;
  [[nodiscard]] std::vector<int> queue() const;

  [[nodiscard]] bool may_read(int run) const;
  /// Throws an Error for a run that this user may not read.
  [[nodiscard]] State load(int run) const;

 private:
  Machine machine_;
  std::optional<Store> store_;
};

/// The runs that have ended, and were in the queue together with this one or with one another. Oldest first.
std::vector<Progress> earlier_runs_of_the_night(const Machine& machine, const Progress& latest);

}  // namespace bootsift

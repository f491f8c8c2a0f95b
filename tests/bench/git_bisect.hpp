#pragma once

#include "core/search/simulated_search.hpp"
#include "machine/system/files.hpp"

namespace bootsift::simulated {

/// What a careful user of `git bisect run` does: three boots of each end, then one boot a commit, which is
/// bad if it is above the midpoint of the ends.
struct GitTrial {
  /// What the first boot of each commit would say.
  std::vector<bool> looks_bad;

  static constexpr int boots_of_the_ends = 6;
  GitTrial(const History& history, std::uint32_t culprit, const Noise& noise, Dice& dice);
};

struct GitResult {
  std::uint32_t named = 0;
  int steps = 0;
};

/// A real repository of the history, in a temporary directory.
class GitRepository {
 public:
  explicit GitRepository(const History& history);
  ~GitRepository();
  GitRepository(const GitRepository&) = delete;
  GitRepository& operator=(const GitRepository&) = delete;

  /// Runs the real `git bisect run`.
  [[nodiscard]] GitResult bisect(const GitTrial& trial) const;

 private:
  [[nodiscard]] std::string shell(const std::string& script) const;

  fs::path directory_;
  /// The good end's, then the history's.
  std::vector<std::string> ids_;
};

}  // namespace bootsift::simulated

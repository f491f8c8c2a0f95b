#pragma once

#include <cstdint>
#include <vector>

namespace bootsift::engine {

using Commit = std::uint32_t;
/// Each commit's parents, all at lower indices.
using Parents = std::vector<std::vector<Commit>>;

/// Sorts a history into cells: sets of commits that no tested commit, or cut, tells apart. The commits of a
/// cell share a likelihood, so weighing a boot costs nothing per commit.
class Partition {
 public:
  /// The parents must outlive it.
  explicit Partition(const Parents& parents);

  /// Costs one pass over the history for each new cut, provided that the old cuts still come first.
  void set_cuts(const std::vector<Commit>& cuts);

  [[nodiscard]] const Parents& parents() const { return *parents_; }
  [[nodiscard]] std::size_t cells() const { return sizes_.size(); }
  [[nodiscard]] std::uint32_t size_of(std::size_t cell) const { return sizes_[cell]; }
  [[nodiscard]] std::size_t cell_of(Commit commit) const { return cell_of_[commit]; }
  [[nodiscard]] std::vector<Commit> members(std::size_t cell) const;
  /// Whether the cell's commits are the cut or its ancestors.
  [[nodiscard]] bool holds(std::size_t cut, std::size_t cell) const { return holds_[cut][cell] != 0; }

 private:
  void add_cut(Commit cut);

  const Parents* parents_;
  std::vector<Commit> cuts_;
  std::vector<std::uint32_t> cell_of_;
  std::vector<std::uint32_t> sizes_;
  std::vector<std::vector<std::uint8_t>> holds_;
};

}  // namespace bootsift::engine

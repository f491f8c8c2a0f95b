#include "core/search/partition.hpp"

#include <algorithm>

namespace bootsift::engine {

Partition::Partition(const Parents& parents)
    : parents_(&parents), cell_of_(parents.size()), sizes_{static_cast<std::uint32_t>(parents.size())} {}

void Partition::set_cuts(const std::vector<Commit>& cuts) {
  if (std::ranges::mismatch(cuts_, cuts).in1 != cuts_.end()) {
    *this = Partition(*parents_);
  }
  while (cuts_.size() < cuts.size()) {
    add_cut(cuts[cuts_.size()]);
  }
}

std::vector<Commit> Partition::members(std::size_t cell) const {
  std::vector<Commit> found;
  for (Commit commit = 0; found.size() < sizes_[cell]; ++commit) {
    if (cell_of_[commit] == cell) {
      found.push_back(commit);
    }
  }
  return found;
}

void Partition::add_cut(Commit cut) {
  std::vector<std::uint8_t> is_held(cut + 1);
  std::vector<std::uint32_t> held(cells());
  is_held[cut] = 1;
  for (Commit commit = cut + 1; commit-- > 0;) {
    if (is_held[commit] != 0) {
      ++held[cell_of_[commit]];
      for (const Commit parent : (*parents_)[commit]) {
        is_held[parent] = 1;
      }
    }
  }

  cuts_.push_back(cut);
  holds_.emplace_back(cells());
  std::vector<std::uint32_t> moved_to(held.size());
  for (std::uint32_t cell = 0; cell < held.size(); ++cell) {
    moved_to[cell] = cell;
    if (held[cell] == 0) {
      continue;
    }
    if (held[cell] < sizes_[cell]) {
      moved_to[cell] = static_cast<std::uint32_t>(cells());
      sizes_[cell] -= held[cell];
      sizes_.push_back(held[cell]);
      for (auto& row : holds_) {
        row.push_back(row[cell]);
      }
    }
    holds_.back()[moved_to[cell]] = 1;
  }
  for (Commit commit = 0; commit <= cut; ++commit) {
    if (is_held[commit] != 0) {
      cell_of_[commit] = moved_to[cell_of_[commit]];
    }
  }
}

}  // namespace bootsift::engine

#pragma once

#include "core/search/partition.hpp"
#include "core/search/signal.hpp"

namespace bootsift::engine {

/// A commit that has been built, or the good end.
struct Site {
  /// Nothing for the good end, and then `cut` means nothing either.
  std::optional<Commit> commit;
  std::size_t cut = 0;
  /// Its place in the signal's list. Twins share one.
  std::size_t kernel = 0;
};

/// Where one step may lie, and what has been tested there.
struct Field {
  const Partition* partition = nullptr;
  /// The good end, the bad end, and the bad end's tested ancestors.
  std::vector<Site> sites;
  Kernels kernels;
  std::vector<Commit> untestable;
  /// How many commits the first one counts for before anything is known.
  double first_weight = 1;

  /// Whether the site is bad if the culprit is in the cell.
  [[nodiscard]] bool holds(const Site& site, std::size_t cell) const {
    return site.commit && partition->holds(site.cut, cell);
  }
  /// Whether `earlier` is `later` or an ancestor of it.
  [[nodiscard]] bool leads_to(const Site& earlier, const Site& later) const {
    return !earlier.commit || holds(later, partition->cell_of(*earlier.commit));
  }
  [[nodiscard]] const Site* site_at(Commit commit) const;
  /// The cell's size, with the first commit weighted.
  [[nodiscard]] double weight_of(std::size_t cell) const;
};

/// A commit that has been asked for, and what came of it.
struct Tried {
  Commit commit = 0;
  const Record* record = nullptr;
};

/// Cuts the partition at the tried commits, and takes those up to `bad_end`, which must be among them. The
/// partition and the records must outlive the field.
Field make_field(Partition& partition, const Record& good_end, const std::vector<Tried>& tried,
                 Commit bad_end);

struct Posterior {
  /// For each cell, that it holds the culprit.
  std::vector<double> chances;
  std::size_t likeliest = 0;
  /// The signal's, averaged over the cells.
  double strength = 0;
};

/// The boots on each side of a culprit in the cell.
struct Sides {
  Tally good;
  Tally bad;
  /// The same kernel would be on both.
  bool parts_twins = false;
};

Sides sides_of(const Field& field, const Signal& signal, std::size_t cell);

/// The signal must have judged that the ends differ.
Posterior weigh(const Field& field, const Signal& signal);

}  // namespace bootsift::engine

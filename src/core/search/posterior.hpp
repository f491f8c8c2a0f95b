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

/// The commits that `high` holds and `low` does not. No `low` stands for the good end.
struct Stretch {
  std::optional<Commit> low;
  Commit high = 0;
};

/// Where one step may lie, and what has been tested there.
struct Field {
  const Partition* partition = nullptr;
  /// Each commit's weight before any boot. 0 rules it out.
  const std::vector<double>* prior = nullptr;
  /// The stretch's two ends, and then its tested commits.
  std::vector<Site> sites;
  Kernels kernels;
  /// Sorted.
  std::vector<Commit> untestable;

  /// Whether the site is bad if the culprit is in the cell.
  [[nodiscard]] bool holds(const Site& site, std::size_t cell) const {
    return site.commit && partition->holds(site.cut, cell);
  }
  [[nodiscard]] bool is_in_stretch(std::size_t cell) const {
    return holds(sites[bad_place], cell) && !holds(sites[good_place], cell);
  }
  [[nodiscard]] const Site* site_at(Commit commit) const;
  /// For each cell, the sum of its commits' priors. 0 outside the stretch.
  [[nodiscard]] std::vector<double> cell_weights() const;
};

/// A commit that has been asked for, and what came of it.
struct Tried {
  Commit commit = 0;
  const Record* record = nullptr;
};

/// Cuts the partition at the tried commits, and takes those of the stretch, whose ends must be among them.
/// The partition, the prior and the records must outlive the field.
Field make_field(Partition& partition, const std::vector<double>& prior, const Record& good_end,
                 const std::vector<Tried>& tried, const Stretch& stretch);

struct Posterior {
  /// For each cell, that it holds the culprit if there is one.
  std::vector<double> chances;
  /// As Field::cell_weights().
  std::vector<double> weights;
  std::size_t likeliest = 0;
  double chance_of_no_step = 0;
  /// If the culprit is in the likeliest cell.
  Guess guess;
  /// Averaged over the cells.
  Guess mean_guess;

  [[nodiscard]] double chance_of(std::size_t cell) const { return chances[cell] * (1 - chance_of_no_step); }
};

/// The boots on each side of a culprit in the cell.
struct Sides {
  Tally good;
  Tally bad;
  /// The same kernel would be on both.
  bool parts_twins = false;
};

Sides sides_of(const Field& field, const Signal& signal, std::size_t cell);

/// Both ends must have been booted. Nothing if the prior rules out the whole stretch.
std::optional<Posterior> weigh(const Field& field, const Signal& signal);

}  // namespace bootsift::engine

#include "core/search/posterior.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace bootsift::engine {

const Site* Field::site_at(Commit commit) const {
  const auto site = std::ranges::find(sites, std::optional(commit), &Site::commit);
  return site == sites.end() ? nullptr : &*site;
}

std::vector<double> Field::cell_weights() const {
  std::vector<double> weights(partition->cells());
  for (Commit commit = 0; commit <= sites[bad_place].commit; ++commit) {
    weights[partition->cell_of(commit)] += (*prior)[commit];
  }
  for (std::size_t cell = 0; cell < weights.size(); ++cell) {
    weights[cell] = is_in_stretch(cell) ? weights[cell] : 0;
  }
  return weights;
}

Field make_field(Partition& partition, const std::vector<double>& prior, const Record& good_end,
                 const std::vector<Tried>& tried, const Stretch& stretch) {
  Field field{.partition = &partition, .prior = &prior, .sites = {{}, {}}, .kernels = {&good_end, nullptr}};
  std::vector<Commit> cuts;
  std::vector<const Record*> records;
  for (const auto& [commit, record] : tried) {
    if (commit == stretch.high || commit == stretch.low) {
      const std::size_t place = commit == stretch.high ? bad_place : good_place;
      field.sites[place] = {commit, cuts.size(), place};
      field.kernels[place] = record;
    } else if (record->untestable) {
      field.untestable.push_back(commit);
      continue;
    }
    cuts.push_back(commit);
    records.push_back(record);
  }
  partition.set_cuts(cuts);
  std::ranges::sort(field.untestable);

  for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
    if (cuts[cut] == stretch.high || !field.is_in_stretch(partition.cell_of(cuts[cut]))) {
      continue;
    }
    const std::size_t kernel = std::ranges::find(field.kernels, records[cut]) - field.kernels.begin();
    if (kernel == field.kernels.size()) {
      field.kernels.push_back(records[cut]);
    }
    field.sites.push_back({cuts[cut], cut, kernel});
  }
  return field;
}

Sides sides_of(const Field& field, const Signal& signal, std::size_t cell) {
  Sides sides;
  // Kernels are numbered in the order of their first sites.
  std::vector<bool> is_bad;
  for (const Site& site : field.sites) {
    const bool holds = field.holds(site, cell);
    if (site.kernel == is_bad.size()) {
      is_bad.push_back(holds);
      (holds ? sides.bad : sides.good) += signal.tally(site.kernel);
    } else if (is_bad[site.kernel] != holds) {
      sides.parts_twins = true;
    }
  }
  return sides;
}

std::optional<Posterior> weigh(const Field& field, const Signal& signal) {
  // Not quite impossible, so that twins that rule out everything still leave an order.
  constexpr double log_chance_of_parting_twins = -1000;
  constexpr double prior_odds_of_no_step = 1.0 / 9;
  Posterior posterior{.weights = field.cell_weights()};
  const double all_weight = std::accumulate(posterior.weights.begin(), posterior.weights.end(), 0.0);
  if (all_weight == 0) {
    return std::nullopt;
  }
  const std::size_t cells = field.partition->cells();
  std::vector<double> logs(cells, -std::numeric_limits<double>::infinity());
  std::vector<Guess> guesses(cells);
  for (std::size_t cell = 0; cell < cells; ++cell) {
    if (posterior.weights[cell] > 0) {
      const Sides sides = sides_of(field, signal, cell);
      const Fit fit = signal.fit(sides.good, sides.bad);
      logs[cell] = fit.log_likelihood + std::log(posterior.weights[cell] / all_weight) +
                   (sides.parts_twins ? log_chance_of_parting_twins : 0);
      guesses[cell] = fit.guess;
    }
  }
  posterior.likeliest = std::ranges::max_element(logs) - logs.begin();
  posterior.guess = guesses[posterior.likeliest];
  const double best = logs[posterior.likeliest];
  double total = 0;
  for (const double log : logs) {
    total += posterior.chances.emplace_back(std::exp(log - best));
  }
  posterior.mean_guess = {0, 0};
  for (std::size_t cell = 0; cell < cells; ++cell) {
    const double chance = posterior.chances[cell] /= total;
    Guess& mean = posterior.mean_guess;
    mean.good += chance * guesses[cell].good;
    mean.bad += chance * guesses[cell].bad;
    if (const auto variance = guesses[cell].variance) {
      mean.variance = mean.variance.value_or(0) + chance * *variance;
    }
  }
  if (const auto flat = signal.log_likelihood_of_no_step()) {
    posterior.chance_of_no_step = 1 / (1 + total * std::exp(best - *flat) / prior_odds_of_no_step);
  }
  return posterior;
}

}  // namespace bootsift::engine

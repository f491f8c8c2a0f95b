#include "core/search/posterior.hpp"

#include <algorithm>
#include <limits>

namespace bootsift::engine {

const Site* Field::site_at(Commit commit) const {
  const auto site = std::ranges::find(sites, std::optional(commit), &Site::commit);
  return site == sites.end() ? nullptr : &*site;
}

double Field::weight_of(std::size_t cell) const {
  return partition->size_of(cell) + (partition->cell_of(0) == cell ? first_weight - 1 : 0);
}

Field make_field(Partition& partition, const Record& good_end, const std::vector<Tried>& tried,
                 Commit bad_end) {
  Field field{.partition = &partition, .sites = {Site{}}, .kernels = {&good_end}};
  std::vector<Commit> cuts;
  std::vector<const Record*> records;
  for (const auto& [commit, record] : tried) {
    if (record->is_blank() && commit != bad_end) {
      field.untestable.push_back(commit);
    } else {
      cuts.push_back(commit);
      records.push_back(record);
    }
  }
  partition.set_cuts(cuts);

  const std::size_t top = std::ranges::find(cuts, bad_end) - cuts.begin();
  field.sites.push_back({bad_end, top, bad_place});
  field.kernels.push_back(records[top]);
  for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
    if (cut == top || !partition.holds(top, partition.cell_of(cuts[cut]))) {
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

Posterior weigh(const Field& field, const Signal& signal) {
  // Not quite impossible, so that twins that rule out everything still leave an order.
  constexpr double log_chance_of_parting_twins = -1000;
  const std::size_t cells = field.partition->cells();
  std::vector<double> logs(cells, -std::numeric_limits<double>::infinity());
  std::vector<double> strengths(cells);
  for (std::size_t cell = 0; cell < cells; ++cell) {
    if (field.holds(field.sites[bad_place], cell)) {
      const Sides sides = sides_of(field, signal, cell);
      logs[cell] = signal.log_likelihood(sides.good, sides.bad) + std::log(field.weight_of(cell)) +
                   (sides.parts_twins ? log_chance_of_parting_twins : 0);
      strengths[cell] = signal.strength(sides.good, sides.bad);
    }
  }
  Posterior posterior{.likeliest = static_cast<std::size_t>(std::ranges::max_element(logs) - logs.begin())};
  double total = 0;
  for (const double log : logs) {
    total += posterior.chances.emplace_back(std::exp(log - logs[posterior.likeliest]));
  }
  for (std::size_t cell = 0; cell < cells; ++cell) {
    posterior.chances[cell] /= total;
    posterior.strength += posterior.chances[cell] * strengths[cell];
  }
  return posterior;
}

}  // namespace bootsift::engine

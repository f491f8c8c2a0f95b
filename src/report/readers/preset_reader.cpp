#include <set>

#include "core/base/error.hpp"
#include "core/base/output_text.hpp"
#include "core/metrics/metrics_rule.hpp"
#include "report/readers/readers.hpp"

namespace bootsift {
namespace {

struct Found {
  const MetricRule* rule;
  Sighting sighting;
};

std::vector<Found> found_by(const Benchmark& preset, std::string_view text) {
  std::vector<Found> found;
  for (const auto& rule : preset.metrics) {
    for (auto& sighting : RuleSearch(rule).every_sighting(text)) {
      found.push_back({&rule, std::move(sighting)});
    }
  }
  return found;
}

void refuse_reported_error(const Benchmark& preset, std::string_view text) {
  for (const auto& error : preset.errors) {
    Pattern(error).for_each_match(text, [&](const Match& match) {
      if (!match[0].empty()) {
        const std::string_view before = text.substr(0, match[0].data() - text.data());
        throw InputError("{} reports an error in line {}: '{}'. Remove that run, or run it again.",
                         preset.name, std::ranges::count(before, '\n') + 1, match[0].substr(0, 80));
      }
    });
  }
}

std::string name_in_a_run(const Found& one) {
  return placeholders(one.rule->name).empty() ? one.rule->name : metric_name_from(one.sighting.name);
}

std::string name_as_printed(const Found& one) { return trim(one.sighting.heading + " " + one.sighting.name); }

void add_found(const Benchmark& preset, const std::vector<Found>& found, std::size_t config,
               Collector& results) {
  // Two packages may each have a benchmark of one name.
  std::map<std::string, std::set<std::string>> meanings;
  for (const auto& one : found) {
    meanings[name_in_a_run(one)].insert(name_as_printed(one));
  }
  for (const auto& one : found) {
    const std::string name =
        meanings[name_in_a_run(one)].size() > 1 ? name_as_printed(one) : name_in_a_run(one);
    if (one.sighting.problem) {
      throw InputError("the metric '{}' of {} {}.", name, preset.name, *one.sighting.problem);
    }
    const Metric metric{preset.name, name, one.sighting.unit, one.rule->better, one.rule->judged};
    BootSamples& boot = results.lone_boot(config, results.metric(metric));
    const double factor = results.factor(metric);
    boot.values.push_back(scaled(one.sighting.value, factor));
    boot.resolution = std::min(boot.resolution.value_or(HUGE_VAL), scaled(one.sighting.resolution, factor));
  }
}

}  // namespace

bool read_preset_results(const ResultFile& file, const std::vector<Benchmark>& presets, Collector& results) {
  const std::string text = plain_output(file.text);
  std::map<std::string, std::pair<const Benchmark*, std::vector<Found>>> matching;
  for (const auto& preset : presets) {
    if (auto found = found_by(preset, text); !found.empty()) {
      matching[preset.name] = {&preset, std::move(found)};
    }
  }
  if (matching.size() > 1) {
    throw InputError("both the preset {} and {} can read it. Say which, as in --use {}.",
                     matching.begin()->first, matching.rbegin()->first, matching.begin()->first);
  }
  for (const auto& [name, reading] : matching) {
    refuse_reported_error(*reading.first, text);
    add_found(*reading.first, reading.second, results.config(file.name), results);
  }
  return !matching.empty();
}

}  // namespace bootsift

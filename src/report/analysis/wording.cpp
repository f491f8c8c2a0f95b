#include "report/analysis/wording.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "core/kernel/words.hpp"
#include "core/stats/difference.hpp"
#include "report/analysis/figures.hpp"

namespace bootsift {
namespace {

/// Whether its name is only its kernel and its settings, perhaps with a number that tells twins apart.
bool has_plain_name(const ConfigResult& config) {
  const std::string settings = config.settings();
  const std::string name = config.name.substr(0, config.name.rfind(" #"));
  // A kernel that is still to be built is named by its revision.
  return !config.kernel.empty() &&
         (name == trim(config.kernel + " " + settings) ||
          (!settings.empty() && name.ends_with(" " + settings) && !config.axes.empty()));
}

Words without(Words words, const Words& unwanted) {
  std::erase_if(words, [&](const std::string& word) { return is_one_of(word, unwanted); });
  return words;
}

std::string or_default(const Words& words) {
  const bool has_own = !words.empty() && !words[0].starts_with('#');
  return trim((has_own ? "" : "default ") + format_words(words));
}

}  // namespace

std::string ratio_figure(double ratio) {
  if (ratio >= 0.1 && ratio < 2) {
    return fmt::format("{:.3f}", ratio);
  }
  constexpr double shortest_in_full = 1e-4;
  constexpr double longest_in_full = 1e6;
  if (ratio < shortest_in_full || ratio >= longest_in_full) {
    return ratio <= 0 ? "0" : fmt::format("{:.1e}", ratio);
  }
  return fmt::format("{:.{}f}", ratio, std::max(0, decimals_for(ratio) - 1));
}

std::string ratio_text(double ratio) { return ratio_figure(ratio) + "x"; }

std::string change_phrase(const Metric& metric, const Comparison& comparison) {
  const auto ratio = ratio_of(comparison);
  if (!ratio) {
    return trim(fmt::format("from {} to {} {}", value_cell(comparison.reference.value),
                            value_cell(comparison.config.value), metric.unit));
  }
  if (is_time(metric)) {
    return ratio_text(*ratio) + " the time";
  }
  const bool is_rate = contains(metric.unit, "/s") || metric.unit.ends_with("ps");
  return ratio_text(*ratio) + (is_rate ? " the rate" : " the value");
}

Strings short_names(const Results& results) {
  Strings names = names_of(results.configs);
  if (names.size() < 2 || !std::ranges::all_of(results.configs, has_plain_name)) {
    return names;
  }
  Words shared = parse_words(names.front());
  for (const auto& name : names) {
    shared = without(shared, without(shared, parse_words(name)));
  }
  Strings shortened;
  for (const auto& name : names) {
    shortened.push_back(or_default(without(parse_words(name), shared)));
  }
  // Two may differ only in the order of their flags, or in how often one is given.
  return std::set(shortened.begin(), shortened.end()).size() == names.size() ? shortened : names;
}

std::string pair_subject(const Results& results, const Strings& names, ConfigPair pair) {
  std::string whole = names[pair.config] + " vs " + names[pair.reference];
  if (!has_plain_name(results.configs[pair.config]) || !has_plain_name(results.configs[pair.reference])) {
    return whole;
  }
  const Words config = parse_words(names[pair.config]);
  const Words reference = parse_words(names[pair.reference]);
  const Words own = without(config, reference);
  const Words others = without(reference, config);
  if (own.size() == config.size() || (own.empty() && others.empty())) {
    return whole;
  }
  const Words shared = without(config, own);
  return fmt::format("{} vs {}, {} {}", or_default(own), or_default(others),
                     shared.front() == results.configs[pair.config].kernel ? "on" : "with",
                     format_words(shared));
}

}  // namespace bootsift

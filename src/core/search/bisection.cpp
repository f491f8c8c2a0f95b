#include "core/search/bisection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

namespace bootsift {
namespace {

Words flags_at(const Candidates& candidates, Words flags, const Point& point) {
  for (const auto index : point) {
    const std::string& label = candidates.labels.at(index);
    const std::string& displaced = candidates.displaced.at(index);
    const auto old = std::ranges::find(flags, displaced);
    if (old == flags.end()) {
      flags.push_back(label);
    } else if (label == "-" + displaced) {
      flags.erase(old);
    } else {
      *old = label;
    }
  }
  return flags;
}

/// Short sets are spelt out, and a digest tells long ones apart.
std::string set_name(const Candidates& candidates, const Point& point) {
  Strings labels;
  for (const auto index : point) {
    labels.push_back(candidates.labels.at(index));
  }
  const std::string all = join(labels, ", ");
  return point.size() <= 2 ? "good + " + all
                           : fmt::format("good + {} changes [{}]", point.size(), digest(all).substr(0, 6));
}

}  // namespace

Candidates flag_candidates(const Words& good, const Words& bad) {
  Words only_good = good;
  Words only_bad;
  for (const auto& word : bad) {
    if (const auto shared = std::ranges::find(only_good, word); shared != only_good.end()) {
      only_good.erase(shared);
    } else {
      only_bad.push_back(word);
    }
  }
  Candidates candidates{.labels = only_bad};
  for (const auto& word : only_bad) {
    const auto rival =
        std::ranges::find_if(only_good, [&](const auto& other) { return fights(word, other); });
    candidates.displaced.push_back(rival == only_good.end() ? "" : *rival);
    if (rival != only_good.end()) {
      only_good.erase(rival);
    }
  }
  for (const auto& word : only_good) {
    candidates.labels.push_back("-" + word);
    candidates.displaced.push_back(word);
  }
  return candidates;
}

Point bad_end(const BisectSpec& spec) {
  Point all(spec.candidates.labels.size());
  std::iota(all.begin(), all.end(), 0);
  return spec.is_history() ? Point{all.back()} : all;
}

Config config_at(const BisectSpec& spec, const Config& good_end, const Point& point) {
  constexpr std::size_t short_id = 12;
  const Candidates& candidates = spec.candidates;
  const Over over = spec.settings.over;
  Config config{.role = Role::search_point, .flags = good_end.flags, .build = good_end.build, .point = point};
  config.name = spec.is_history() ? candidates.labels.at(point.at(0)) : set_name(candidates, point);
  if (over == Over::commits) {
    config.build.value().commit = config.name;
    config.name.resize(short_id);
  } else if (over == Over::patches) {
    const auto first = candidates.patches.begin();
    Strings& patches = config.build.value().patches;
    patches.insert(patches.end(), first, first + point.at(0) + 1);
  } else if (over == Over::kernels) {
    config.kernel = candidates.kernels.at(point.at(0));
  } else if (over == Over::flags) {
    config.kernel = good_end.kernel;
    config.flags = flags_at(candidates, good_end.flags, point);
  } else {
    for (const auto index : point) {
      config.build.value().tried_options.push_back(candidates.labels.at(index));
    }
  }
  return config;
}

Bisection::Bisection(const BisectSpec& spec, const Evidence& evidence, double margin_percent)
    : spec_(spec),
      evidence_(evidence),
      question_{.parents = spec.candidates.parents,
                .options = spec.is_history() ? 0 : static_cast<std::uint32_t>(spec.candidates.labels.size()),
                .is_measured = spec.settings.signal == Signal::metric,
                .confidence = spec.settings.confidence,
                .margin_percent = margin_percent,
                .build_cost = evidence.good_end().build ? BisectQuestion{}.build_cost : 0},
      bisector_(make_bisector(question_)) {
  for (const auto& observation : evidence.observations) {
    bisector_->observe(observation);
  }
}

Choice Bisection::choose() {
  const auto request = bisector_->next();
  if (!request) {
    return SearchOver{};
  }
  const Point* point = &request->point;
  const auto& configs = evidence_.configs;
  const auto known = std::ranges::find(configs, *point, &Config::point);
  if (known == configs.end()) {
    return config_at(spec_, evidence_.good_end(), *point);
  }
  Trial trial{known->id};
  if (spec_.settings.signal != Signal::boot) {
    trial.benchmarks = {0};
  }
  return trial;
}

int usual_bisection_trials(const BisectSpec& spec) {
  const auto halvings = static_cast<int>(std::bit_width(spec.candidates.labels.size()));
  return spec.settings.signal == Signal::metric ? 3 * halvings / 2 + 12 : halvings + 6;
}

}  // namespace bootsift

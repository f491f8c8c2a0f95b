#include "core/search/bisect_spec.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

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

const std::string& label_at(const BisectSpec& spec, const Point& point) {
  const Candidates& candidates = spec.candidates;
  return is_outside(spec, point) ? candidates.outside_parents.at(point[0]).at(point[1])
                                 : candidates.labels.at(point.at(0));
}

Config config_at(const BisectSpec& spec, const Config& good_end, const Point& point, const Point& reverted) {
  constexpr std::size_t short_id = 12;
  const Candidates& candidates = spec.candidates;
  const Over over = spec.settings.over;
  Config config{.role = Role::search_point,
                .flags = good_end.flags,
                .build = good_end.build,
                .point = point,
                .reverted = reverted};
  config.name = spec.is_history() ? label_at(spec, point) : set_name(candidates, point);
  if (over == Over::commits) {
    config.build.value().commit = config.name;
    config.name.resize(short_id);
    // The newest first, as `git revert` takes a range.
    for (const auto index : std::views::reverse(reverted)) {
      config.build->reverts.push_back(candidates.labels.at(index));
      config.name += " - " + candidates.labels.at(index).substr(0, short_id);
    }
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

int usual_bisection_trials(const BisectSpec& spec) {
  constexpr int blind_test = 9;
  const auto halvings = static_cast<int>(std::bit_width(spec.candidates.labels.size()));
  if (spec.settings.signal == Signal::hand) {
    return halvings;
  }
  const int search = spec.settings.signal == Signal::metric ? 3 * halvings / 2 + 8 : halvings + 4;
  return search + (spec.settings.reverts ? 2 * blind_test : blind_test);
}

}  // namespace bootsift

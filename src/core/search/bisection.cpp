#include "core/search/bisection.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "core/search/marks.hpp"
#include "core/search/revert_test.hpp"

namespace bootsift {
namespace {

bool is_boot(const Observation& observation) {
  return observation.kind != Observation::Kind::untestable &&
         observation.kind != Observation::Kind::duplicate;
}

Luck luck_in(const BisectSpec& spec, const Evidence& evidence) {
  if (spec.settings.signal != Signal::metric || !evidence.good_end().build) {
    return Luck::none;
  }
  const auto has_one_layout = [](const Config& config) {
    return !lacks_kernel(config) && config.kernel.layout.empty();
  };
  return std::ranges::any_of(evidence.configs, has_one_layout) ? Luck::fixed : Luck::redrawn;
}

BisectQuestion question_of(const BisectSpec& spec, const Evidence& evidence, double margin_percent) {
  const Candidates& candidates = spec.candidates;
  BisectQuestion question{.parents = candidates.parents,
                          .is_measured = spec.settings.signal == Signal::metric,
                          .confidence = spec.settings.confidence,
                          .margin_percent = margin_percent,
                          .luck = luck_in(spec, evidence),
                          .seed = spec.seed.value_or(0)};
  if (!evidence.good_end().build) {
    question.build_cost = 0;
  }
  if (!spec.is_history()) {
    question.options = static_cast<std::uint32_t>(candidates.labels.size());
    return question;
  }
  for (const auto& [index, parents] : candidates.outside_parents) {
    question.outside_parents[index] = static_cast<std::uint32_t>(parents.size());
  }
  question.marks = marks_in_force(spec, evidence.marks);
  question.merges_with_good_end = candidates.merges_with_good_end;
  question.favourites = spec.favourites;
  question.is_judged_by_hand = spec.settings.signal == Signal::hand;
  return question;
}

}  // namespace

bool is_stand_in(const Candidates& candidates, std::uint32_t index) {
  return index < candidates.merge_bases ||
         (candidates.bad_end_is_filtered && index + 1 == candidates.labels.size());
}

std::optional<std::string> doubt_about(const Mark& mark, const BisectSpec& spec, const Evidence& evidence,
                                       double margin_percent) {
  if (mark.kind == Mark::Kind::skip || spec.settings.signal == Signal::hand) {
    return std::nullopt;
  }
  Evidence unmarked = evidence;
  unmarked.marks.clear();
  const Bisection by_boots(spec, unmarked, margin_percent);
  const BisectAnswer answer = by_boots.answer();
  const bool was_booted = std::ranges::any_of(evidence.observations, [&](const Testimony& testimony) {
    return is_boot(testimony) && testimony.point == mark.point;
  });
  // While the search goes on, only the side of a point that was booted is known, and only once the ends
  // differ.
  const bool is_known = !answer.culprits.empty() || (was_booted && !answer.suspects.empty());
  const bool seems_bad = by_boots.is_on_bad_side(mark.point);
  if (!is_known || seems_bad == (mark.kind == Mark::Kind::bad)) {
    return std::nullopt;
  }
  return fmt::format("the mark of {} as {} contradicts the measurements, which say that it is {}",
                     config_at(spec, evidence.good_end(), mark.point).name, spelling(mark.kind),
                     seems_bad ? "bad" : "good");
}

Bisection::Bisection(const BisectSpec& spec, const Evidence& evidence, double margin_percent)
    : spec_(spec), evidence_(evidence), margin_percent_(margin_percent) {
  constexpr std::size_t most_searches = 3;
  Point reverted;
  while (searches_.size() < most_searches) {
    const Search& search = begin_search(reverted);
    if (search.request) {
      wish_ = wish_of(search);
      return;
    }
    const BisectAnswer found = search.bisector->answer();
    const auto is_no_commit = [&](std::uint32_t index) { return is_stand_in(spec.candidates, index); };
    if (!spec.settings.reverts || !found.names_culprits() ||
        std::ranges::any_of(found.culprits, is_no_commit)) {
      return;
    }
    reverted.insert(reverted.end(), found.culprits.begin(), found.culprits.end());
    std::ranges::sort(reverted);
    if (!test_revert(search, reverted)) {
      return;
    }
  }
}

Bisection::Search& Bisection::begin_search(const Point& reverted) {
  Search& search = searches_.emplace_back(
      Search{.reverted = reverted, .question = question_of(spec_, evidence_, margin_percent_)});
  if (!reverted.empty()) {
    // The owner's good and bad are about the history as it is.
    std::erase_if(search.question.marks, [](const Mark& mark) { return mark.kind != Mark::Kind::skip; });
    search.question.seed += searches_.size();
  }
  for (const auto index : reverted) {
    search.holders.push_back(descendants_of(spec_.candidates, index));
    search.question.marks.push_back({{index}, Mark::Kind::good});
  }
  search.bisector = make_bisector(search.question);
  const auto belongs = [&](ConfigId id) {
    const Config& config = evidence_.configs.at(id);
    return config.reverted == place_in(search, config.point).second;
  };
  for (const Testimony& testimony : evidence_.observations) {
    bool counts = belongs(testimony.config);
    if (is_boot(testimony)) {
      counts = testimony.purpose != Purpose::revert && testimony.reverted == reverted;
    } else if (testimony.kind == Observation::Kind::duplicate) {
      counts = counts && belongs(testimony.original);
    }
    if (counts) {
      search.bisector->observe(testimony);
    }
  }
  search.request = search.bisector->next();
  if (spec_.settings.signal == Signal::hand && !spec_.is_history()) {
    answer_from_marks(search);
  }
  return search;
}

/// The search among options takes no marks, and asks again and again. A person is asked once.
void Bisection::answer_from_marks(Search& search) const {
  std::vector<Mark> marks = marks_in_force(spec_, evidence_.marks);
  marks.insert(marks.end(), {{{}, Mark::Kind::good}, {bad_end(spec_), Mark::Kind::bad}});
  while (search.request) {
    const auto mark = std::ranges::find(marks, search.request->point, &Mark::point);
    if (mark == marks.end()) {
      return;
    }
    Observation answer{.point = mark->point, .kind = Observation::Kind::untestable};
    if (mark->kind != Mark::Kind::skip) {
      answer.kind = mark->kind == Mark::Kind::good ? Observation::Kind::good : Observation::Kind::bad;
      answer.is_blind = search.request->tossed_between.has_value();
    }
    search.bisector->observe(answer);
    search.request = search.bisector->next();
  }
}

Bisection::Place Bisection::place_in(const Search& search, const Point& point) const {
  Place place{point, {}};
  for (std::size_t which = 0; which < search.reverted.size(); ++which) {
    const bool is_its_parent = is_outside(spec_, point) && point[0] == search.reverted[which];
    if (!point.empty() && search.holders[which].at(point[0]) && !is_its_parent) {
      place.second.push_back(search.reverted[which]);
    }
  }
  return place;
}

Bisection::Wish Bisection::wish_of(const Search& search) const {
  const Request& request = search.request.value();
  Wish wish{.place = place_in(search, request.point), .reverted = search.reverted};
  if (request.tossed_between && spec_.settings.signal != Signal::hand) {
    wish.purpose = Purpose::proof;
    wish.tossed_between = {place_in(search, request.tossed_between->first),
                           place_in(search, request.tossed_between->second)};
  }
  return wish;
}

bool Bisection::test_revert(const Search& search, const Point& reverted) {
  const Place with_culprit{bad_end(spec_), {}};
  const Place without{bad_end(spec_), reverted};
  const Config* const config = config_for(without);
  if (config != nullptr && evidence_.progress.at(config->id).retired) {
    revert_ = RevertVerdict::conflicts;
    return false;
  }
  if (evidence_.progress.at(config_for(with_culprit)->id).retired) {
    return false;
  }
  RevertTest test(search.question, searches_.front().bisector->answer(), evidence_);
  for (const Testimony& testimony : evidence_.observations) {
    if (is_boot(testimony) && testimony.purpose == Purpose::revert && testimony.reverted == reverted) {
      test.observe(!evidence_.configs.at(testimony.config).reverted.empty(), testimony);
    }
  }
  if (!test.verdict()) {
    wish_ = Wish{
        test.wants_reverted() ? without : with_culprit, {without, with_culprit}, Purpose::revert, reverted};
    return false;
  }
  revert_ = test.verdict();
  return revert_ == RevertVerdict::does_not_fix;
}

const Config* Bisection::config_for(const Place& place) const {
  const auto found = std::ranges::find_if(evidence_.configs, [&](const Config& config) {
    return config.point == place.first && config.reverted == place.second;
  });
  return found == evidence_.configs.end() ? nullptr : &*found;
}

Choice Bisection::choose() const {
  if (!wish_) {
    return SearchOver{};
  }
  // Both sides of a toss come first, so that no build or link depends on how the coin fell.
  std::vector<Place> needed = wish_->tossed_between;
  needed.push_back(wish_->place);
  const Config* config = nullptr;
  for (const auto& place : needed) {
    config = config_for(place);
    if (config == nullptr) {
      return config_at(spec_, evidence_.good_end(), place.first, place.second);
    }
    if (needs_build(*config)) {
      break;
    }
  }
  Trial trial{.config = config->id, .purpose = wish_->purpose, .reverted = wish_->reverted};
  if (is_among(spec_.settings.signal, {Signal::metric, Signal::test})) {
    trial.benchmarks = {0};
  }
  return trial;
}

BisectAnswer Bisection::answer() const {
  BisectAnswer all = searches_.front().bisector->answer();
  for (std::size_t stage = 1; stage < searches_.size(); ++stage) {
    const BisectAnswer later = searches_[stage].bisector->answer();
    if (!later.names_culprits()) {
      continue;
    }
    all.culprits.insert(all.culprits.end(), later.culprits.begin(), later.culprits.end());
    all.steps.insert(all.steps.end(), later.steps.begin(), later.steps.end());
    if (later.outcome == BisectAnswer::Outcome::likely) {
      all.outcome = later.outcome;
      all.confidence.reset();
    }
  }
  if (spec_.settings.signal == Signal::hand) {
    all.confidence.reset();
    all.failure_rate.reset();
  }
  return all;
}

bool Bisection::is_on_bad_side(const Point& point) const {
  return !point.empty() && searches_.front().bisector->is_on_bad_side(point);
}

std::optional<std::pair<Point, Point>> Bisection::proposal() const {
  const auto& request = searches_.front().request;
  return request ? request->tossed_between : std::nullopt;
}

}  // namespace bootsift

#include "worlds.hpp"

namespace bootsift::simulated {
namespace {

constexpr std::uint32_t world_options = 64;

/// One trial's history, culprits and machine.
class Machine {
 public:
  Machine(const World& world, int trial)
      : world_(world), dice_(trial), sd_(world_step / world.ratio), question_(make_question(trial)) {
    culprits_ = some_options(world.culprits, has_commits() ? world_commits : world_options, dice_);
    if (has_commits()) {
      lay_out_history();
    }
    direction_ = dice_.chance(0.5) ? 1 : -1;
    shift_time_ = 20 + 50 * dice_.uniform();
    phase_ = 120 * dice_.uniform();
    last_noise_ = dice_.normal();
    while (world.has_lucky_ends && lucky_ends_.second - lucky_ends_.first < 0.03) {
      lucky_ends_ = {new_offset(), new_offset()};
    }
  }

  [[nodiscard]] const BisectQuestion& question() const { return question_; }
  [[nodiscard]] const Point& culprits() const { return culprits_; }
  [[nodiscard]] int builds() const { return static_cast<int>(binaries_.size()); }
  [[nodiscard]] int layouts() const { return layouts_; }

  /// Builds the point, or links it again if its last layout has been booted.
  void make_ready(const Point& point) {
    const auto [place, is_new] = binaries_.try_emplace(point);
    Binary& binary = place->second;
    if (is_new) {
      time_ += 5;
      const bool is_lucky = world_.has_lucky_ends && (point.empty() || point[0] == world_commits - 1);
      binary.offset = !is_lucky ? new_offset() : point.empty() ? lucky_ends_.first : lucky_ends_.second;
    } else if (binary.is_used && question_.luck == Luck::redrawn) {
      time_ += 1;
      ++layouts_;
      binary = {new_offset()};
    }
  }

  Observation boot(const Point& point) {
    make_ready(point);
    if (has_commits() && !point.empty() && is_broken_[point[0]]) {
      return {point, Observation::Kind::untestable};
    }
    time_ += 1;
    Binary& binary = binaries_.at(point);
    binary.is_used = true;
    if (world_.is_test()) {
      const bool fails = dice_.chance(level(point) > 0 ? world_.bad_fails : world_.good_fails) ||
                         (std::fmod(time_ + phase_, 60) < 10 && dice_.chance(world_.burst));
      return {point, fails ? Observation::Kind::bad : Observation::Kind::good};
    }
    return {point, Observation::Kind::measured,
            world_step * (level(point) + disturbance()) + binary.offset + sd_ * noise()};
  }

 private:
  struct Binary {
    double offset = 0;
    bool is_used = false;
  };

  [[nodiscard]] bool has_commits() const { return world_.shape != World::Shape::options; }

  BisectQuestion make_question(int trial) {
    BisectQuestion question{
        .is_measured = !world_.is_test(), .seed = static_cast<std::uint64_t>(trial), .most_boots = 1000};
    if (!world_.is_test()) {
      question.luck = world_.has_layouts ? Luck::redrawn : Luck::fixed;
    }
    if (world_.shape == World::Shape::options) {
      question.options = world_options;
    } else {
      question.parents = world_.shape == World::Shape::merges ? merged_history(world_commits, dice_)
                                                              : straight_history(world_commits);
    }
    return question;
  }

  void lay_out_history() {
    levels_.resize(world_commits);
    for (const std::uint32_t culprit : culprits_) {
      const std::vector<bool> has = reach_of(question_.parents, culprit);
      std::ranges::transform(levels_, has, levels_.begin(), std::plus<double>());
    }
    if (world_.slope > 0) {
      const double first = dice_.below(world_commits - world_.slope + 1);
      for (std::uint32_t commit = 0; commit < world_commits; ++commit) {
        levels_[commit] += std::clamp((commit + 1 - first) / world_.slope, 0.0, 1.0);
      }
    }
    constexpr std::uint32_t longest_run = 20;
    is_broken_.resize(world_commits);
    for (int run = 0; run < world_.broken_runs; ++run) {
      const std::uint32_t first = dice_.below(world_commits - longest_run);
      std::fill_n(is_broken_.begin() + first, 1 + dice_.below(longest_run), true);
    }
  }

  double new_offset() { return world_.offset * sd_ * dice_.normal(); }

  /// In steps.
  [[nodiscard]] double level(const Point& point) const {
    if (!has_commits()) {
      return std::ranges::includes(point, culprits_) ? 1 : 0;
    }
    return point.empty() ? 0 : levels_[point[0]];
  }

  /// In steps.
  double disturbance() {
    return direction_ * (world_.drift * time_ / 100 + (time_ > shift_time_ ? world_.shift : 0)) +
           (std::fmod(time_ + phase_, 40) < 10 ? world_.cron : 0) + (dice_.chance(world_.slow) ? 1 : 0);
  }

  /// In sds.
  double noise() {
    last_noise_ = world_.memory * last_noise_ + std::sqrt(1 - world_.memory * world_.memory) * dice_.normal();
    double squares = 0;
    for (int degree = 0; degree < world_.tails; ++degree) {
      squares += std::pow(dice_.normal(), 2);
    }
    return last_noise_ / (world_.tails > 0 ? std::sqrt(squares / world_.tails) : 1) +
           (dice_.chance(world_.wild) ? 10 : 0);
  }

  const World& world_;
  Dice dice_;
  double sd_;
  BisectQuestion question_;
  Point culprits_;
  std::vector<double> levels_;
  std::vector<bool> is_broken_;
  std::map<Point, Binary> binaries_;
  std::pair<double, double> lucky_ends_;
  int layouts_ = 0;
  double time_ = 0;
  double direction_ = 1;
  double shift_time_ = 0;
  double phase_ = 0;
  double last_noise_ = 0;
};

/// As a careful user of `git bisect run` would: bad is above the midpoint of three boots of each end.
bool halving_is_right(const World& world, int trial) {
  Machine machine(world, trial);
  std::uint32_t first = 0;
  std::uint32_t last = world_commits - 1;
  double midpoint = 0;
  for (int boot = 0; boot < 3 && !world.is_test(); ++boot) {
    midpoint += machine.boot({}).value / 6;
    midpoint += machine.boot({last}).value / 6;
  }
  while (first < last) {
    const std::uint32_t middle = (first + last) / 2;
    const Observation seen = machine.boot({middle});
    if (seen.kind == Observation::Kind::bad || seen.value > midpoint) {
      last = middle;
    } else {
      first = middle + 1;
    }
  }
  return std::ranges::count(machine.culprits(), first) > 0;
}

void judge(const World& world, const Point& truth, const BisectAnswer& answer, WorldScore& score) {
  using Outcome = BisectAnswer::Outcome;
  Point named = answer.culprits;
  std::ranges::sort(named);
  bool is_wrong = false;
  bool is_right = false;
  if (answer.outcome == Outcome::found) {
    is_right = named == truth;
    is_wrong = world.shape == World::Shape::options ? !is_right : !std::ranges::includes(truth, named);
  } else if (answer.outcome == Outcome::range) {
    is_wrong = std::ranges::find_first_of(named, truth) == named.end();
    is_right = !is_wrong && world.broken_runs > 0;
  } else if (truth.empty()) {
    is_right = world.slope > 0 || answer.outcome == Outcome::no_regression;
  }
  score.wrong += is_wrong ? 1 : 0;
  score.right += is_right ? 1 : 0;
  score.likely += answer.outcome == Outcome::likely ? 1 : 0;
}

}  // namespace

std::vector<World> all_worlds() {
  using enum World::Shape;
  return {
      {.name = "clean/10", .ratio = 10, .target = {{99, 29, 13.8, 16}}},
      {.name = "clean/4", .target = {{99, 35, 13.9, 22}}},
      {.name = "clean/2", .ratio = 2, .target = {{98, 79, 14.7, 66}}},
      {.name = "offset2/10", .ratio = 10, .offset = 2, .target = {{99, 33, 13.8, 20}}},
      {.name = "offset1/4", .offset = 1, .target = {{99, 49, 14.1, 36}}},
      {.name = "offset0.5/2", .ratio = 2, .offset = 0.5, .target = {{99, 93, 15.1, 79}}},
      {.name = "luck2/5",
       .ratio = 5,
       .culprits = 0,
       .offset = 2,
       .has_lucky_ends = true,
       .target = {{98, 64, 2.4, 62}}},
      {.name = "nothing/5", .ratio = 5, .culprits = 0, .target = {{98, 16, 2.3, 14}}},
      {.name = "drift0.5/10", .ratio = 10, .drift = 0.5, .target = {{99, 31, 13.8, 18}}},
      {.name = "drift2/4", .drift = 2, .target = {{93, 192, 19.2, 175}}},
      {.name = "shift1/10", .ratio = 10, .shift = 1, .target = {{99, 46, 15.5, 32}}},
      {.name = "cron1/4", .cron = 1, .target = {{97, 119, 19.4, 101}}},
      {.name = "ar0.8/2", .ratio = 2, .memory = 0.8, .target = {{98, 103, 16.2, 88}}},
      {.name = "modes20/10", .ratio = 10, .slow = 0.2, .target = {{98, 63, 15.5, 49}}},
      {.name = "t3/4", .tails = 3, .target = {{99, 53, 14.7, 39}}},
      {.name = "two/4", .culprits = 2, .target = {{98, 80, 23.2, 59}}},
      {.name = "three/4", .culprits = 3, .target = {{98, 126, 31.7, 98}}},
      {.name = "slope64/4", .culprits = 0, .slope = 64, .target = {{0, 396, 26.1, 372}}},
      {.name = "mixed/4",
       .offset = 0.5,
       .drift = 0.3,
       .shift = 0.5,
       .slow = 0.1,
       .tails = 5,
       .target = {{98, 124, 18.1, 107}}},
      {.name = "test100-0", .bad_fails = 1, .target = {{99, 25, 13.8, 0}}},
      {.name = "test50-0", .bad_fails = 0.5, .target = {{99, 98, 15.8, 0}}},
      {.name = "test90-20", .bad_fails = 0.9, .good_fails = 0.2, .target = {{94, 103, 17.7, 0}}},
      {.name = "test50-5", .bad_fails = 0.5, .good_fails = 0.05, .target = {{96, 238, 19.7, 0}}},
      {.name = "test100-burst", .bad_fails = 1, .burst = 0.8, .target = {{98, 46, 16.4, 0}}},
      {.name = "wild2%/4", .wild = 0.02},
      {.name = "merges/4", .shape = merges, .offset = 1, .drift = 0.5},
      {.name = "merges-two/4", .culprits = 2, .shape = merges, .offset = 1, .drift = 0.5},
      {.name = "broken/4", .broken_runs = 10, .offset = 1, .drift = 0.5},
      {.name = "merges-broken/4", .shape = merges, .broken_runs = 10, .offset = 1, .drift = 0.5},
      {.name = "option-pair/4", .culprits = 2, .shape = options, .offset = 1, .drift = 0.5},
      {.name = "fixed-clean/10", .ratio = 10, .has_layouts = false},
      {.name = "fixed-clean/4", .has_layouts = false},
      {.name = "fixed-offset2/10", .ratio = 10, .offset = 2, .has_layouts = false},
      {.name = "fixed-offset1/4", .offset = 1, .has_layouts = false},
      {.name = "fixed-offset0.5/2", .ratio = 2, .offset = 0.5, .has_layouts = false},
      {.name = "fixed-luck2/5",
       .ratio = 5,
       .culprits = 0,
       .offset = 2,
       .has_lucky_ends = true,
       .has_layouts = false},
      {.name = "fixed-option-pair/4", .culprits = 2, .shape = options, .offset = 1, .has_layouts = false},
  };
}

WorldScore score_in(const World& world, int trials) {
  WorldScore score{.trials = trials};
  for (int trial = 0; trial < trials; ++trial) {
    Machine machine(world, trial);
    const Played played = play(
        machine.question(), [&](const Point& point) { return machine.boot(point); },
        [&](const Point& point) { machine.make_ready(point); });
    judge(world, machine.culprits(), played.answer, score);
    score.boots += played.boots;
    score.builds += machine.builds();
    score.layouts += machine.layouts();
    if (world.shape == World::Shape::straight && world.broken_runs == 0) {
      score.halving_right += halving_is_right(world, trial) ? 1 : 0;
    }
  }
  return score;
}

}  // namespace bootsift::simulated

#pragma once

// The search behind every bisection: search, then prove.
//
// `git bisect` believes each answer, so one noisy boot sends it into the wrong half for good. This search
// believes none. It keeps, for every commit, the chance that it is the culprit, and boots whatever would
// change those chances most for the time that it costs. Those chances rest on a model (one step, and steady
// noise) that real machines break, so the search only proposes. A blind test on fresh boots, which needs no
// model, decides whether the commit is named.
//
// The parts, from the bottom up:
//   Ledger      The observations, grouped by kernel. Two points that built the same kernel ("twins") share
//               one record.
//   Signal      What boots say: whether the ends differ, whether the machine has moved, and how likely a step
//               is between two pools of boots. There is one for measurements and one for pass or fail.
//   Partition   The history, cut at every tested commit. A cell is a set of commits that no test so far tells
//               apart, so its commits share a likelihood, and the work grows with tests, not commits.
//   Field       The tested commits ("sites") between two ends, with their records and the prior.
//   Posterior   For each cell, the chance that it holds the culprit.
//   Split       The untested commit that divides that chance best, allowing for runs of broken commits.
//   StepSearch  One decision from all of the above: boot this, or propose that.
//   BlindTest   A bet on a coin that picks between a suspect and a rival.
//   Prover      Takes turns between a search and the blind tests of what it proposes.
//
// The Prover for histories keeps a list of stretches, at first the whole range. Each starts with no values.
// After each boot the first rule that fits applies:
//   1. If the machine has moved, forget the values.
//   2. Boot the ends until they differ. Drop a part whose ends are the same.
//   3. If a commit lies between the two levels there are several steps: split the stretch there.
//   4. If one commit is likely enough, test it blind against each parent. If it passes, list what is left on
//      either side. If it fails, lower its prior and search on.
//   5. After several new commits on one side, boot the other side, so that a move of the machine shows.
//   6. Boot a tested commit again, or build a new one, whichever tells more for its cost.
//
// The Prover for options (kconfig lines, flags) treats the prefixes of a list as a straight history, keeps
// the option that it finds, and repeats until the kept ones are enough. It then tests the set blind against
// itself less each member. Where a person judges there is no noise to weigh, and the search is plain halving.
//
// Nothing here has a clock or a stored state, and the coin is a function of the seed and the boot's number.
// After each reboot a new Bisector is told all the observations again, and so arrives where the last one was.
// A boot that it would not have asked for is evidence for the search, and never for a proof.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace bootsift {

/// Something that can be booted. The empty point is the good end. Among options, any other point is the
/// sorted indices of those that take their bad value. In a history it is the index of one commit or, with a
/// second number k (from 0), that commit's k-th parent among those that are no candidates.
using Point = std::vector<std::uint32_t>;

/// What one boot, or one build, showed of a point.
struct Observation {
  enum class Kind {
    /// `value` is the log of the boot's median, turned so that higher is nearer the bad end.
    measured,
    /// A test passed, or the kernel booted.
    good,
    /// A test failed, the kernel did not boot, or a benchmark timed out, which counts as the bad level.
    bad,
    /// It cannot be built, booted or measured. It must not be asked for again.
    untestable,
    /// It came out as the very same kernel as `same_as`, whose observations are its own from now on.
    duplicate,
  };
  Point point;
  Kind kind = Kind::measured;
  double value = 0;
  Point same_as;
  /// The boot answered a Request that was blind. No other boot counts towards a proof.
  bool is_blind = false;
};

/// How much of a kernel's speed is the chance of its build: where its code and data happen to lie.
enum class Luck {
  /// The answer is about these very binaries, as with flags, installed kernels and tests.
  none,
  /// Every boot is of a new layout, so that luck is only more noise.
  redrawn,
  /// Each point has one binary, whose luck no number of boots averages out.
  fixed,
};

/// The owner's word on a point. It is a constraint, and not one more noisy boot.
struct Mark {
  enum class Kind { good, bad, skip };
  Point point;
  Kind kind = Kind::good;
};

struct BisectQuestion {
  /// For a history: each candidate's parents among the candidates, all at lower indices. The last candidate
  /// is the bad end and descends from all the others. A candidate with no parents stands on good ground.
  std::vector<std::vector<std::uint32_t>> parents;
  /// Otherwise: the number of options that differ between the ends.
  std::uint32_t options = 0;
  /// Whether observations are measured. If not, they are good or bad, and a bad point may pass now and then.
  bool is_measured = true;
  double confidence = 0.99;
  /// Ends within this many percent of each other are the same.
  double margin_percent = 2;
  /// What a point's first boot costs on top, in boots. 0 where nothing is built.
  double build_cost = 5;
  Luck luck = Luck::none;
  /// For the coin of the blind test.
  std::uint64_t seed = 0;
  /// For a history: how many parents a candidate has that are neither candidates nor the good end. Most have
  /// none, and are left out.
  std::map<std::uint32_t, std::uint32_t> outside_parents;
  /// For a history. They do not contradict each other.
  std::vector<Mark> marks;
  /// For a history: the candidates to try first. Together they start with half of the probability.
  std::vector<std::uint32_t> favourites;
  /// The marks are all the evidence that there will be. Each point is asked for once, and nothing is proved.
  bool is_judged_by_hand = false;
  /// For a history: the merges that have the good end among their parents. It is taken for the parent of a
  /// candidate that has no other.
  std::vector<std::uint32_t> merges_with_good_end;
  /// The search ends here with what it has proved. Far beyond what any step needs that the ends can show.
  int most_boots = 5000;
};

/// What to boot next.
struct Request {
  Point point;
  /// Set if a coin chose the point: the rival and the suspect. Both must be ready to boot before either is
  /// booted, so that nothing but the kernel depends on the coin.
  std::optional<std::pair<Point, Point>> tossed_between;

  bool operator==(const Request&) const = default;
};

/// A difference of logs, with its 95% interval.
struct LogChange {
  double estimate = 0;
  double low = 0;
  double high = 0;
};

struct Suspect {
  std::uint32_t index = 0;
  double probability = 0;
};

/// One of several independent steps in a history.
struct Culprit {
  std::uint32_t index = 0;
  std::optional<LogChange> step;
};

struct BisectAnswer {
  /// `likely`: the binaries do differ, but a build's luck could explain that.
  enum class Outcome { found, likely, range, no_regression, inconclusive };
  Outcome outcome = Outcome::inconclusive;
  /// Found or likely: each commit with a step of its own, the largest first, or the smallest set of options.
  /// Range: all that cannot be told apart. Otherwise none.
  std::vector<std::uint32_t> culprits;
  /// For commits that were found or are likely, in the order of `culprits`.
  std::vector<Culprit> steps;
  /// The blind test's bound: what makes no difference is named at most 1 - confidence of the time. Nothing
  /// for `likely`, and nothing where a person judged.
  std::optional<double> confidence;
  /// While inconclusive: the likeliest few, best first, after any that are proved already.
  std::vector<Suspect> suspects;
  /// For measured observations: across the culprit, and between the ends.
  std::optional<LogChange> step;
  std::optional<LogChange> gap;
  /// For a test that fails only now and then: how often it does on the bad side.
  std::optional<double> failure_rate;
  /// Set if the culprit explains only a part of the gap: stretches that hold the rest, each as a tested point
  /// and a later one that is worse.
  std::vector<std::pair<Point, Point>> rest;
  /// Stretches over which the level rises with no step that could be proved.
  std::vector<std::pair<Point, Point>> gradual;
  /// How often the whole machine's speed was seen to move, so that earlier boots were set aside.
  int machine_moves = 0;
  /// Candidates that the search proposed and the blind test did not bear out.
  std::vector<std::uint32_t> acquitted;
  /// An end could not be tested, so there was nothing to search.
  bool end_untestable = false;
  /// The good end failed or timed out, and the bad end was not shown to do so more often.
  bool good_end_fails = false;

  [[nodiscard]] bool names_culprits() const {
    return outcome == Outcome::found || outcome == Outcome::likely;
  }
};

/// Searches under noise. What it says depends only on the question and on the observations in their order, so
/// a new one that is told them all carries on exactly where the last one stopped.
class Bisector {
 public:
  virtual ~Bisector() = default;
  virtual void observe(const Observation& observation) = 0;
  /// Nothing once the answer is final.
  [[nodiscard]] virtual std::optional<Request> next() = 0;
  /// As it stands: inconclusive until next() has nothing more.
  [[nodiscard]] virtual BisectAnswer answer() = 0;
  /// For each tested point of a history: whether it lies on the bad side of the likeliest culprit.
  [[nodiscard]] virtual bool is_on_bad_side(const Point& point) = 0;
};

/// The question must outlive the bisector.
std::unique_ptr<Bisector> make_bisector(const BisectQuestion& question);

}  // namespace bootsift

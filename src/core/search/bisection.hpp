#pragma once

#include <deque>

#include "core/model/revert_verdict.hpp"
#include "core/search/bisect_spec.hpp"

namespace bootsift {

/// A run's bisection, told all the evidence. It turns the points that a Bisector asks for into configs, and
/// leads from one stage to the next:
///
///   1. The search, with its blind test (bisector.hpp).
///   2. The culprits are reverted on the bad end, and that is tested blind too (revert_test.hpp).
///   3. If that does not help, something else is as bad by itself. The search begins again, with the culprits
///      reverted in every commit that has them, and stage 2 follows for all of them together.
class Bisection {
 public:
  Bisection(const BisectSpec& spec, const Evidence& evidence, double margin_percent);
  Bisection(const Bisection&) = delete;
  Bisection& operator=(const Bisection&) = delete;

  [[nodiscard]] Choice choose() const;

  /// That of the first search, with the culprits of later ones.
  [[nodiscard]] BisectAnswer answer() const;
  [[nodiscard]] bool is_on_bad_side(const Point& point) const;
  /// Of the latest revert that has been tested to its end.
  [[nodiscard]] std::optional<RevertVerdict> revert() const { return revert_; }
  /// While the first search's blind test is under way: the point without the suspect, and that with it.
  [[nodiscard]] std::optional<std::pair<Point, Point>> proposal() const;

 private:
  struct Search {
    /// In ascending order.
    Point reverted;
    /// For each of those, the candidates that have it.
    std::vector<std::vector<bool>> holders;
    BisectQuestion question;
    std::unique_ptr<Bisector> bisector;
    std::optional<Request> request;
  };

  /// A point, and the candidates that are reverted in it.
  using Place = std::pair<Point, Point>;

  struct Wish {
    Place place;
    /// If a coin chose the place: the two that it chose between.
    std::vector<Place> tossed_between;
    Purpose purpose = Purpose::search;
    Point reverted;
  };

  Search& begin_search(const Point& reverted);
  void answer_from_marks(Search& search) const;
  [[nodiscard]] Place place_in(const Search& search, const Point& point) const;
  [[nodiscard]] Wish wish_of(const Search& search) const;
  /// Returns whether the search is to go on, with these reverted.
  bool test_revert(const Search& search, const Point& reverted);
  [[nodiscard]] const Config* config_for(const Place& place) const;

  const BisectSpec& spec_;
  const Evidence& evidence_;
  double margin_percent_;
  std::deque<Search> searches_;
  std::optional<Wish> wish_;
  std::optional<RevertVerdict> revert_;
};

/// A sentence, if the boots alone put the mark's point on the other side.
std::optional<std::string> doubt_about(const Mark& mark, const BisectSpec& spec, const Evidence& evidence,
                                       double margin_percent);

/// Two candidates are in a search only to stand for what lies beyond them, and cannot be culprits.
bool is_stand_in(const Candidates& candidates, std::uint32_t index);

}  // namespace bootsift

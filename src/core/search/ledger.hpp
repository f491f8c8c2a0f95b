#pragma once

#include <map>
#include <vector>

#include "core/search/bisector.hpp"

namespace bootsift::engine {

/// A boot's number in the run, from 1.
using Moment = int;

/// What was seen of one kernel since the ledger last forgot, whichever points asked for it.
struct Record {
  /// The point to ask for.
  Point point;
  std::vector<double> values;
  /// One for each value.
  std::vector<Moment> moments;
  int passes = 0;
  int failures = 0;
  bool untestable = false;
  /// Never forgotten. 0 if it has not been booted.
  Moment first_boot = 0;
  Moment last_boot = 0;

  [[nodiscard]] int boots() const { return static_cast<int>(values.size()) + passes + failures; }
  [[nodiscard]] bool mostly_fails() const { return 2 * failures > boots(); }
};

/// Nothing unless both were measured twice, and neither mostly times out.
std::optional<LogChange> change_between(const Record& before, const Record& after);

/// Whether a kernel ran and showed something.
bool is_boot(const Observation& observation);

/// The observations, sorted by kernel.
class Ledger {
 public:
  struct Entry {
    Point point;
    std::size_t record = 0;
  };

  explicit Ledger(const Point& bad_end);
  void add(const Observation& observation);
  /// Gives the point an entry, if it has none.
  void meet(const Point& point) { record_index(point); }
  /// Drops what boots showed. Which kernels are built, twins or untestable stays known.
  void forget_boots();

  /// Every point met so far, in the order met. The good end and the bad end come first.
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const Record& record(const Entry& entry) const { return records_[entry.record]; }
  /// Null if the point has not been met.
  [[nodiscard]] const Record* find(const Point& point) const;
  [[nodiscard]] bool is_untestable(const Point& point) const;
  /// The point itself, or the twin that stands for it.
  [[nodiscard]] Point to_ask_for(const Point& point) const;
  /// Forgotten ones included.
  [[nodiscard]] Moment boots() const { return boots_; }

 private:
  std::size_t record_index(const Point& point);
  void join(std::size_t twin, std::size_t original);

  std::vector<Entry> entries_;
  std::map<Point, std::size_t> entry_of_;
  std::vector<Record> records_;
  Moment boots_ = 0;
};

}  // namespace bootsift::engine

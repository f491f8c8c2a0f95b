#pragma once

#include <map>
#include <vector>

#include "core/search/bisector.hpp"

namespace bootsift::engine {

/// All that was seen of one kernel, whichever points asked for it.
struct Record {
  /// The point to ask for.
  Point point;
  std::vector<double> values;
  int passes = 0;
  int failures = 0;
  bool untestable = false;

  [[nodiscard]] int boots() const { return static_cast<int>(values.size()) + passes + failures; }
  /// Untestable from the start, so that it says nothing about the culprit.
  [[nodiscard]] bool is_blank() const { return untestable && boots() == 0; }
};

/// The observations, sorted by kernel.
class Ledger {
 public:
  struct Entry {
    Point point;
    std::size_t record = 0;
  };

  explicit Ledger(const Point& bad_end);
  void add(const Observation& observation);

  /// Every point met so far, in the order met. The good end and the bad end come first.
  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] const Record& record(const Entry& entry) const { return records_[entry.record]; }
  /// The point itself, or the twin that stands for it.
  [[nodiscard]] Point to_ask_for(const Point& point) const;

 private:
  std::size_t record_index(const Point& point);
  void join(std::size_t twin, std::size_t original);

  std::vector<Entry> entries_;
  std::map<Point, std::size_t> entry_of_;
  std::vector<Record> records_;
};

}  // namespace bootsift::engine

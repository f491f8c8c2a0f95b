#pragma once

#include <map>

#include "core/base/clock.hpp"

namespace bootsift {

/// How long something has taken so far.
class Pace {
 public:
  /// A length that only a jumping clock or a machine left switched off could give is ignored.
  void add(Duration length) {
    if (length >= 0ms && length < 24h) {
      total_ += length;
      ++count_;
    }
  }
  [[nodiscard]] std::optional<Duration> mean() const {
    return count_ == 0 ? std::nullopt : std::optional(total_ / count_);
  }

 private:
  Duration total_{};
  int count_ = 0;
};

struct Timing {
  /// From the request to the next arrival.
  Pace reboot;
  Pace settling;
  Pace build;
  /// A new layout of a kernel that is built already.
  Pace relink;
  /// One boot's share, by benchmark.
  std::map<std::size_t, Pace> benchmarks;
  /// When the thing being timed began.
  Timestamp since;
};

}  // namespace bootsift

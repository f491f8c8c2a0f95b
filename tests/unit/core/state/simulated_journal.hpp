#pragma once

#include <unordered_map>

#include "core/state/codec.hpp"

namespace bootsift {

/// One run's events as a disk keeps them: whatever the codec drops is gone after a reboot.
class SimulatedJournal {
 public:
  void append(const Event& event, Timestamp time) {
    entries_.push_back({std::string(event_name(event)), encode_event(event), time});
  }

  [[nodiscard]] State replay() const {
    State state{.id = 1};
    for (const Entry& entry : entries_) {
      apply(state, decoded(entry), entry.time);
    }
    return state;
  }

 private:
  struct Entry {
    std::string name;
    std::string text;
    Timestamp time;
  };

  /// Decoding depends on the name and the text alone. Thousands of runs repeat the same few texts, and
  /// parsing them anew at each boot would take most of the tests' time.
  static const Event& decoded(const Entry& entry) {
    static std::unordered_map<std::string, Event> by_text;
    const std::string key = entry.name + entry.text;
    const auto known = by_text.find(key);
    return known != by_text.end() ? known->second
                                  : by_text.emplace(key, decode_event(entry.name, entry.text)).first->second;
  }

  std::vector<Entry> entries_;
};

}  // namespace bootsift

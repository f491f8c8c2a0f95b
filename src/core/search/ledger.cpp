#include "core/search/ledger.hpp"

#include <cmath>

namespace bootsift::engine {

Ledger::Ledger(const Point& bad_end) {
  record_index({});
  record_index(bad_end);
}

void Ledger::add(const Observation& observation) {
  const std::size_t index = record_index(observation.point);
  switch (observation.kind) {
    case Observation::Kind::measured:
      if (std::isfinite(observation.value)) {
        records_[index].values.push_back(observation.value);
      } else {
        records_[index].untestable = true;
      }
      break;
    case Observation::Kind::good:
      ++records_[index].passes;
      break;
    case Observation::Kind::bad:
      ++records_[index].failures;
      break;
    case Observation::Kind::untestable:
      records_[index].untestable = true;
      break;
    case Observation::Kind::duplicate:
      join(index, record_index(observation.same_as));
      break;
  }
}

Point Ledger::to_ask_for(const Point& point) const {
  const auto known = entry_of_.find(point);
  return known == entry_of_.end() ? point : record(entries_[known->second]).point;
}

std::size_t Ledger::record_index(const Point& point) {
  const auto [place, is_new] = entry_of_.try_emplace(point, entries_.size());
  if (is_new) {
    entries_.push_back({point, records_.size()});
    records_.push_back({.point = point});
  }
  return entries_[place->second].record;
}

void Ledger::join(std::size_t twin, std::size_t original) {
  if (twin == original) {
    return;
  }
  const Record& from = records_[twin];
  Record& to = records_[original];
  to.values.insert(to.values.end(), from.values.begin(), from.values.end());
  to.passes += from.passes;
  to.failures += from.failures;
  to.untestable = to.untestable || from.untestable;
  for (Entry& entry : entries_) {
    if (entry.record == twin) {
      entry.record = original;
    }
  }
}

}  // namespace bootsift::engine

#include "core/search/ledger.hpp"

#include <algorithm>
#include <cmath>

#include "core/stats/estimate.hpp"

namespace bootsift::engine {

std::optional<LogChange> change_between(const Record& before, const Record& after) {
  if (before.values.size() < 2 || after.values.size() < 2 || before.mostly_fails() || after.mostly_fails()) {
    return std::nullopt;
  }
  const WelchTest test = *welch_test(level_of(before.values), level_of(after.values));
  const double half = test.half_width(0.05);
  return LogChange{test.difference, test.difference - half, test.difference + half};
}

bool is_boot(const Observation& observation) {
  using Kind = Observation::Kind;
  return observation.kind == Kind::measured ? std::isfinite(observation.value)
                                            : observation.kind == Kind::good || observation.kind == Kind::bad;
}

Ledger::Ledger(const Point& bad_end) {
  meet({});
  meet(bad_end);
}

void Ledger::add(const Observation& observation) {
  const std::size_t index = record_index(observation.point);
  if (observation.kind == Observation::Kind::duplicate) {
    join(index, record_index(observation.same_as));
    return;
  }
  Record& record = records_[index];
  if (!is_boot(observation)) {
    record.untestable = true;
    return;
  }
  record.last_boot = ++boots_;
  record.first_boot = record.first_boot == 0 ? boots_ : record.first_boot;
  if (observation.kind == Observation::Kind::measured) {
    record.values.push_back(observation.value);
    record.moments.push_back(boots_);
  } else {
    ++(observation.kind == Observation::Kind::good ? record.passes : record.failures);
  }
}

void Ledger::forget_boots() {
  for (Record& record : records_) {
    record.values.clear();
    record.moments.clear();
    record.passes = 0;
    record.failures = 0;
  }
}

const Record* Ledger::find(const Point& point) const {
  const auto known = entry_of_.find(point);
  return known == entry_of_.end() ? nullptr : &record(entries_[known->second]);
}

bool Ledger::is_untestable(const Point& point) const {
  const Record* known = find(point);
  return known != nullptr && known->untestable;
}

Point Ledger::to_ask_for(const Point& point) const {
  const Record* known = find(point);
  return known == nullptr ? point : known->point;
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
  to.moments.insert(to.moments.end(), from.moments.begin(), from.moments.end());
  to.passes += from.passes;
  to.failures += from.failures;
  to.last_boot = std::max(to.last_boot, from.last_boot);
  for (Entry& entry : entries_) {
    if (entry.record == twin) {
      entry.record = original;
    }
  }
}

}  // namespace bootsift::engine

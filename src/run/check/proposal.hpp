#pragma once

#include "core/model/findings.hpp"
#include "core/model/stored_plan.hpp"
#include "core/state/events.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

struct BuildTime {
  Duration total{};
  /// From an earlier run's builds, and not from the kconfig's size.
  bool is_measured = false;
};

/// What starting a plan on this machine would mean.
struct Proposal {
  RunSpec spec;
  StoredPlan plan;
  Findings findings;
  /// Why `spec.method` is the loader.
  std::string method_reason;
  /// Reboots if nothing goes wrong, and their time: with clear results, and with doubt to the end.
  int boots = 0;
  int most_boots = 0;
  Duration time{};
  Duration most_time{};
  /// The builds' part of both, if it can be told.
  std::optional<BuildTime> build_time;
  /// Patches and kconfigs to copy into the run, by name.
  std::map<std::string, std::string> inputs;
  std::string plan_text;
};

/// Changes nothing. A plan that names what the machine does not have is an InputError.
Proposal propose(const Machine& machine, const Plan& plan,
                 std::optional<Timestamp> not_before = std::nullopt);

/// For plans that are started together, in this order. The latest of their deadlines binds them all,
/// and each gets a fair part of the time until then.
void share_deadline(std::vector<Proposal>& proposals);

/// The boot that this is or, in a trial, the one that its run began under.
Home find_home(const Machine& machine);

}  // namespace bootsift

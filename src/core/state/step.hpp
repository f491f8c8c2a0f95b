#pragma once

#include "core/state/state.hpp"

namespace bootsift {

/// The machine at this moment.
struct Now {
  std::string boot_id;
  std::string release;
  Words line;
  Timestamp time;
  /// The owner typed `bootsift.off` for this boot, and has not overruled it since.
  bool switched_off = false;
  /// This is a trial whose kernel cannot arm the next one.
  bool must_arm_at_home = false;
};

namespace step {

/// For the time that `start --at` gave, or for the next try of a builder that is away.
struct Wait {
  Timestamp until;
};
struct Arrive {};
struct KeepLastWords {};
struct Verify {};
struct Ready {};
struct Measure {
  std::size_t benchmark = 0;
};
struct RecordProfile {
  std::size_t benchmark = 0;
};
struct Arm {
  event::Arming arming;
};
struct Build {
  event::BuildBegan build;
};
/// Disarm and reboot, in order to build at home.
struct VisitHome {};
/// Into the armed trial.
struct Reboot {};
/// Disarm, save the reports, and reboot.
struct GoHome {};
struct Close {};
/// A decision that needs no action.
struct Record {
  Event event;
};
/// Disarm, and wait for the owner.
struct Halt {};
/// Nothing is to be done until the owner says something, if at all.
struct Rest {};

}  // namespace step

using Step = std::variant<step::Arrive, step::Verify, step::Ready, step::Measure, step::Arm, step::Reboot,
                          step::GoHome, step::Close, step::Wait, step::Build, step::VisitHome,
                          step::KeepLastWords, step::Halt, step::Record, step::Rest, step::RecordProfile>;

/// Every step is safe to repeat, so a power cut anywhere is only another boot.
Step next_step(const State& state, const Now& now);

/// How this boot differs from the trial that was armed; empty if it does not.
std::string trial_mismatch(const State& state);

/// The trials still to be booted, if nothing goes wrong.
int trials_left(const State& state);

/// Why `continue` would have nothing to do, if so.
std::optional<std::string> why_not_continue(const State& state);

/// With `judge = "hand"`: the config that is running and waits for `bootsift mark`, if there is one.
const Config* awaiting_mark(const State& state);

/// Whether the search has done all that it set out to.
bool has_met_goal(const State& state);

}  // namespace bootsift

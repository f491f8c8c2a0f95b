#pragma once

#include "core/base/text.hpp"

namespace bootsift {

/// What looking at the machine showed, before anything is changed.
struct Findings {
  /// Each names a reason not to start, and the way out.
  Strings refusals;
  Strings warnings;
  /// Warnings for whoever starts the run, which say nothing of its results and stay out of the report.
  Strings cautions;
  Strings notes;
  /// What would stop every boot until someone came. A refusal, unless the plan says that someone will.
  Strings waits_for_person;
  /// Failures that the machine would come home from by itself, and those that it would not.
  Strings survived;
  Strings not_survived;
  /// What a run would write, as the machine names it.
  Strings files;
};

}  // namespace bootsift

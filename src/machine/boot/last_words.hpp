#pragma once

#include "machine/system/machine.hpp"

namespace bootsift {

/// Notes which crash records the machine already holds, so that none is later taken for a trial's.
void note_crash_records(const Machine& machine);

/// The telling part of what pstore or the journal kept of the trial with this marker; empty if nothing.
/// The whole is saved as `copy`, and the trial's records are freed, since pstore has room for only a few.
std::string take_last_words(const Machine& machine, const std::string& marker, const fs::path& copy);

}  // namespace bootsift

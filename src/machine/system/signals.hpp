#pragma once

#include "core/base/clock.hpp"

namespace bootsift {

/// poll takes its milliseconds as an int, so a longer wait is made of several.
constexpr Duration longest_poll = 24h;

/// From now on SIGTERM, SIGINT and SIGQUIT ask for an orderly stop, and losing the terminal changes nothing.
void catch_stop_signals();

/// The same for every signal that another process could end this one with, but for SIGKILL.
void catch_every_ending_signal();

/// Makes a child's end wake whoever polls signal_descriptor().
void catch_child_signals();

/// The signal that asked for a stop, or 0.
int stop_signal();

/// Throws Interrupted if a stop has been asked for.
void check_for_stop();

/// Readable from the arrival of a caught signal until drain_signals().
int signal_descriptor();
void drain_signals();

/// Throws Interrupted as soon as a stop is asked for.
void sleep_for(Duration duration);

}  // namespace bootsift

#pragma once

#include "cli/command.hpp"
#include "core/base/error.hpp"
#include "run/queue/queue.hpp"
#include "run/store/run_reader.hpp"

namespace bootsift {

/// For commands that change the machine. Under `--root`, anyone may.
void require_root(const Machine& machine);

/// A run by its number or its plan's name.
std::optional<int> run_named(const Machine& machine, const std::optional<std::string>& name);

/// The RUN operand, if it was given.
std::optional<int> run_operand(const Invocation& call);

/// An option that is a time of day or a length of time from now.
std::optional<Timestamp> moment_option(const Invocation& call, const std::string& name);

/// Throws an Error if there are no runs yet.
RunReader existing_runs(const Machine& machine);

InputError unknown_config(const std::string& name, const Strings& names);

Exit exit_for(Queue::End end);

/// After a stop in a trial, the owner must know that the machine is not as usual.
void mention_trial_flags(const Machine& machine);

}  // namespace bootsift

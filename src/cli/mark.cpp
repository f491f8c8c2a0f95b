#include "cli/console.hpp"
#include "cli/narrator.hpp"
#include "cli/run_access.hpp"
#include "machine/system/signals.hpp"
#include "run/queue/marking.hpp"

namespace bootsift {
namespace {

/// The one that is going or, failing that, the newest.
State bisection_to_mark(const Store& store, const Invocation& call) {
  const auto waiting = store.queue();
  const int usual = waiting.empty() ? store.runs().back() : waiting.front();
  State state = store.load(run_named(call.machine, call.option("run")).value_or(usual));
  if (!state.spec.bisect) {
    throw InputError("run {} is no bisection. Choose one with --run, from `bootsift runs`.", state.id);
  }
  return state;
}

event::Marked undo_last(const State& state, const Invocation& call) {
  if (call.operands.size() > 1) {
    throw InputError("`mark undo` takes back the last mark, and takes no revision.");
  }
  if (state.evidence.marks.empty()) {
    throw InputError("run {} has no mark to take back.", state.id);
  }
  say("the last mark is taken back.");
  return {};
}

event::Marked mark_point(const Store& store, const State& state, const Invocation& call) {
  const auto kind = from_spelling<Mark::Kind>(call.operands.at(0));
  if (!kind) {
    throw InputError("a mark is good, bad, skip or undo, and not '{}'.", call.operands[0]);
  }
  const auto name = call.operands.size() > 1 ? std::optional(call.operands[1]) : std::nullopt;
  const Marking marking = marking_for(state, store.load_plan(state), *kind, name);
  say(fmt::format("{} is marked {}.", marking.subject, spelling(*kind)));
  if (marking.doubt) {
    warn(*marking.doubt + ". Are you sure? `bootsift mark undo` takes it back.");
  }
  return marking.marked;
}

Exit mark_run(const Invocation& call) {
  require_root(call.machine);
  existing_runs(call.machine);
  const Store store = Store::open(call.machine).value();
  const State state = bisection_to_mark(store, call);
  const event::Marked marked =
      call.operands.at(0) == "undo" ? undo_last(state, call) : mark_point(store, state, call);
  catch_every_ending_signal();
  Narrator narrator(call.machine);
  if (const auto end = Queue(call.machine, narrator).mark(state.id, marked)) {
    return exit_for(*end);
  }
  if (const State after = store.load(state.id);
      after.closed && !has_met_goal(after) && !why_not_continue(after)) {
    say(fmt::format("the search has more to do. `sudo bootsift continue {}` takes it up again.", state.id));
  }
  return Exit::done;
}

}  // namespace

CommandSpec mark_command() {
  return {"mark",
          "good|bad|skip|undo [REV]",
          "tell a bisection what you know of a revision",
          {{"run", "RUN", "the bisection, if not the one that is going or the newest"}},
          mark_run};
}

}  // namespace bootsift

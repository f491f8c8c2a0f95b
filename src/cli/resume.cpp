#include "cli/console.hpp"
#include "cli/narrator.hpp"
#include "cli/run_access.hpp"
#include "core/base/error.hpp"
#include "machine/system/process_tree.hpp"
#include "machine/system/signals.hpp"

namespace bootsift {
namespace {

/// Stays until the reboot happens, and asks for it again if it does not.
Queue::End resume_as_service(Queue& queue) {
  constexpr Duration longest_shutdown = 10min;
  constexpr Duration longest_background = 1min;
  Queue::End end = queue.resume();
  while (end == Queue::End::rebooting) {
    sleep_for(longest_shutdown);
    end = queue.resume();
  }
  // The service's end would kill what a hook left in the background, such as the delivery of a mail.
  const Stopwatch stopwatch;
  while (has_children() && stopwatch.elapsed() < longest_background) {
    sleep_for(200ms);
  }
  return end;
}

Exit resume_queue(const Invocation& call) {
  require_root(call.machine);
  // It inherits the marker of the trial that crashed.
  if (call.machine.has("/proc/vmcore")) {
    say("this is a kdump kernel, so nothing is done. The run goes on after the next reboot.");
    return Exit::done;
  }
  catch_stop_signals();
  Narrator narrator(call.machine);
  Queue queue(call.machine, narrator);
  try {
    if (call.has("service")) {
      return exit_for(resume_as_service(queue));
    }
    const Queue::End end = queue.resume();
    if (end == Queue::End::busy) {
      say("another bootsift is already at work. See `bootsift status`.");
    }
    return exit_for(end);
  } catch (const Interrupted&) {
    return Exit::done;
  }
}

}  // namespace

CommandSpec resume_command() {
  return {"resume",
          "",
          "carry on after a boot; the boot service calls this",
          {{"service", "", "stay until the reboot happens, and ask again if it does not"}},
          resume_queue};
}

}  // namespace bootsift

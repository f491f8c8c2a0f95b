#include "cli/console.hpp"
#include "cli/narrator.hpp"
#include "cli/run_access.hpp"
#include "core/base/error.hpp"
#include "machine/system/process_tree.hpp"
#include "machine/system/signals.hpp"

namespace bootsift {
namespace {

Exit resume_queue(const Invocation& call) {
  constexpr Duration longest_shutdown = 10min;
  require_root(call.machine);
  catch_stop_signals();
  Narrator narrator(call.machine);
  Queue queue(call.machine, narrator);
  try {
    Queue::End end = queue.resume();
    for (; end == Queue::End::rebooting && call.has("service"); end = queue.resume()) {
      sleep_for(longest_shutdown);
    }
    // The service's end would kill what a hook left in the background, such as the delivery of a mail.
    for (const Stopwatch stopwatch; call.has("service") && has_children() && stopwatch.elapsed() < 1min;) {
      sleep_for(200ms);
    }
    if (end == Queue::End::busy && !call.has("service")) {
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

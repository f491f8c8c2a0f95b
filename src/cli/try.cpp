#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/plan_operand.hpp"
#include "core/base/error.hpp"
#include "machine/plan/requirements.hpp"
#include "machine/system/signals.hpp"
#include "run/queue/rehearsal.hpp"

namespace bootsift {
namespace {

Exit try_plan(const Invocation& call) {
  const Plan plan = plan_operand(call).plan;
  catch_stop_signals();
  Exit exit = Exit::done;
  for (const auto& benchmark : plan.benchmarks) {
    if (const auto refusal = missing_program_refusal(benchmark, plan.origin)) {
      complain(*refusal);
      exit = Exit::failed;
      continue;
    }
    // At once, since the rest can take minutes.
    print(benchmark.name);
    const Rehearsal rehearsal = rehearse(call.machine, plan, benchmark);
    std::vector<Strings> rows;
    for (const auto& [metric, values] : rehearsal.samples) {
      Strings& row = rows.emplace_back(Strings{metric.name});
      for (const double value : values) {
        row.push_back(fmt::format("{:.10g}", value));
      }
      row.push_back(metric.unit);
    }
    print(fmt::format(" ({})\n{}", format_duration(rehearsal.took), columns(rows, "  ")));
    if (rehearsal.failure) {
      complain(fmt::format("{} {}\n{}", benchmark.name, *rehearsal.failure, rehearsal.last_output));
      exit = Exit::failed;
    }
  }
  return exit;
}

}  // namespace

CommandSpec try_command() {
  return {"try", "PLAN", "run a plan's benchmarks now, with no reboot", {}, try_plan};
}

}  // namespace bootsift

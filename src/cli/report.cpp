#include "cli/report_output.hpp"
#include "cli/run_access.hpp"
#include "report/progress/from_run.hpp"

namespace bootsift {
namespace {

Exit print_report(const Invocation& call) {
  const ReportRequest request(call);
  const RunReader reader = existing_runs(call.machine);
  State state = reader.load(run_operand(call).value_or(reader.runs().back()));
  // A bisection is judged as its input is made.
  state.spec.measure.margin_percent = request.margin_percent().value_or(state.spec.measure.margin_percent);
  return request.deliver({report_input(state)});
}

}  // namespace

CommandSpec report_command() {
  return {"report", "[RUN]", "print a run's report; the newest by default", report_options(), print_report};
}

}  // namespace bootsift

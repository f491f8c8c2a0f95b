#include "bench/workloads.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "system/error.hpp"

namespace bootsift {
namespace {

Exit print_workload_rate(const Invocation& call) {
  const auto seconds = to_double(call.option("seconds").value_or("1"));
  if (!seconds || *seconds <= 0) {
    throw InputError("seconds must be a number above zero, such as 0.5.");
  }
  print(fmt::format("{:.3f} a second\n", run_workload(call.operands[0], *seconds)));
  return Exit::done;
}

}  // namespace

CommandSpec workload_command() {
  return {"workload", "NAME", "", {{"seconds", "SECONDS", "how long to run"}}, print_workload_rate};
}

}  // namespace bootsift

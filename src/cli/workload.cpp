#include "cli/command.hpp"
#include "cli/console.hpp"
#include "core/base/error.hpp"
#include "machine/workloads/workloads.hpp"

namespace bootsift {
namespace {

Exit print_workload_rate(const Invocation& call) {
  const auto seconds = to_double(call.option("seconds").value_or("1"));
  if (!seconds || *seconds <= 0) {
    throw InputError("seconds must be a number above zero, such as 0.5.");
  }
  constexpr int most_copies = 100'000;
  const auto copies = to_integer(call.option("copies").value_or("1"));
  if (copies < 1 || copies > most_copies) {
    throw InputError("copies must be a whole number above zero, or \"one per CPU\".");
  }
  const char* const scratch = std::getenv("BOOTSIFT_SCRATCH");
  print(fmt::format("{:.3f} a second\n", run_workload(call.operands[0], *seconds, static_cast<int>(*copies),
                                                      scratch != nullptr ? scratch : ".")));
  return Exit::done;
}

}  // namespace

CommandSpec workload_command() {
  return {"workload",
          "NAME",
          "",
          {{"seconds", "SECONDS", "how long to run"}, {"copies", "N", "how many to run at once"}},
          print_workload_rate};
}

}  // namespace bootsift

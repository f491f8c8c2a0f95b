#include <fcntl.h>

#include "cli/console.hpp"
#include "cli/run_access.hpp"
#include "report/from_run.hpp"
#include "system/error.hpp"

namespace bootsift {
namespace {

Exit print_report(const Invocation& call) {
  const std::string format = call.option("format").value_or("text");
  if (!is_one_of(format, {"text", "json"})) {
    throw InputError("there is no format '{}'. Use text or json.", format);
  }
  const Store store = existing_store(call.machine);
  const ReportInput input = report_input(store.load(run_operand(call).value_or(store.runs().back())));
  const std::string report = format == "json" ? json_report(input) : text_report(input);
  if (const auto file = call.option("output")) {
    write_all(open_file(*file, O_WRONLY | O_CREAT | O_TRUNC), report, *file);
  } else {
    print_raw(report);
  }
  return Exit::done;
}

}  // namespace

CommandSpec report_command() {
  return {"report",
          "[RUN]",
          "print a run's report; the newest by default",
          {{"format", "FORMAT", "text or json"}, {"output", "FILE", "write it to a file"}},
          print_report};
}

}  // namespace bootsift

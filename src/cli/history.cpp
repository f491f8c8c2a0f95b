#include "cli/report_output.hpp"
#include "cli/run_access.hpp"
#include "report/analysis/masking.hpp"
#include "report/progress/from_run.hpp"
#include "report/writers/history_formats.hpp"

namespace bootsift {
namespace {

Exit print_history(const Invocation& call) {
  const HistoryFormat format = chosen_format(call, history_formats);
  const RunReader reader = existing_runs(call.machine);
  std::optional<std::string> name = call.operands.empty() ? std::nullopt : std::optional(call.operands[0]);
  std::vector<ReportInput> runs;
  Strings other_names;
  std::vector<int> newest_first = reader.runs();
  std::ranges::reverse(newest_first);
  for (const int run : newest_first) {
    const auto state = reader.may_read(run) ? std::optional(reader.load(run)) : std::nullopt;
    if (!state || state->spec.bisect) {
      continue;
    }
    name = name.value_or(state->spec.name);
    if (state->spec.name == name) {
      runs.push_back(without_secrets(report_input(*state)));
    } else {
      add_once(other_names, state->spec.name);
    }
  }
  if (runs.empty()) {
    throw InputError(
        "there is no matrix run {}that you may read.{} `bootsift runs` lists the runs; others' need sudo.",
        name ? "named '" + *name + "' " : "", suggestion(name.value_or(""), other_names));
  }
  std::ranges::reverse(runs);
  write_output(call, format.write(follow_runs(name.value(), runs)));
  return Exit::done;
}

}  // namespace

CommandSpec history_command() {
  return {"history",
          "[NAME]",
          "follow one plan over its runs; the newest by default",
          {{"format", "FORMAT", join(names_of(history_formats), ", ")},
           {"output", "FILE", "write to a file, whose extension can give the format"}},
          print_history};
}

}  // namespace bootsift

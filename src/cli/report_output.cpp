#include "cli/report_output.hpp"

#include <fcntl.h>

#include <algorithm>

#include "cli/console.hpp"
#include "cli/run_access.hpp"
#include "report/analysis/failures.hpp"
#include "report/analysis/masking.hpp"
#include "report/analysis/several_runs.hpp"
#include "report/analysis/wording.hpp"

namespace bootsift {
namespace {

/// By its name or, since machines may differ in what all their configs share, by its short name.
void move_to_front(Results& results, const std::string& name) {
  const Strings names = names_of(results.configs);
  const Strings searched = is_one_of(name, names) ? names : short_names(results);
  const auto place = std::ranges::find(searched, name) - searched.begin();
  if (place == std::ssize(searched)) {
    throw unknown_config(name, names);
  }
  std::rotate(results.configs.begin(), results.configs.begin() + place, results.configs.begin() + place + 1);
}

Exit exit_for(const Gate& gate) {
  if (gate.result == Gate::Result::passed) {
    return Exit::done;
  }
  say(fmt::format("--fail-on worse: {}.", gate.reason));
  return gate.result == Gate::Result::regression ? Exit::regression : Exit::failed;
}

}  // namespace

std::vector<OptionSpec> report_options() {
  return {{"format", "FORMAT", join(names_of(report_formats), ", ")},
          {"output", "FILE", "write to a file, whose extension can give the format"},
          {"baseline", "NAME", "compare with this config instead of the first"},
          {"margin", "PERCENT", "changes within this count as the same"},
          {"fail-on", "worse", "exit with 3 if anything is worse or broken, and 1 if that cannot be told"}};
}

void write_output(const Invocation& call, const std::string& text) {
  if (const auto file = call.option("output")) {
    // Not by renaming: it may be a pipe or a device.
    write_all(open_file(*file, O_WRONLY | O_CREAT | O_TRUNC), text, *file);
  } else {
    print_raw(text);
  }
}

std::optional<double> percent_option(const Invocation& call, const std::string& name) {
  const auto given = call.option(name);
  if (!given) {
    return std::nullopt;
  }
  const auto percent = to_double(given->ends_with('%') ? given->substr(0, given->size() - 1) : *given);
  if (!percent || *percent < 0 || *percent > 1000) {
    throw InputError("--{} takes a percentage from 0 to 1000, such as 2 or 0.5, and '{}' is not one.", name,
                     *given);
  }
  return percent;
}

ReportRequest::ReportRequest(const Invocation& call)
    : call_(call),
      format_(chosen_format(call, report_formats)),
      margin_percent_(percent_option(call, "margin")) {
  if (call.option("fail-on").value_or("worse") != "worse") {
    throw InputError("--fail-on takes only 'worse'.");
  }
}

Exit ReportRequest::deliver(std::vector<ReportInput> runs) const {
  for (auto& input : runs) {
    input = without_secrets(std::move(input));
    input.design.margin_percent = margin_percent_.value_or(input.design.margin_percent);
    if (const auto baseline = call_.option("baseline")) {
      if (input.bisect) {
        throw InputError("a bisection's baseline is its good end. Leave out --baseline.");
      }
      move_to_front(input.results, *baseline);
    }
  }
  JudgedReport report;
  if (runs.size() > 1) {
    report = analyse_runs(std::move(runs));
  } else {
    report.input = std::move(runs.at(0));
    report.analysis = analyse(report.input);
  }
  report.input.made = wall_clock();
  write_output(call_, format_.write(report.input, report.analysis));
  return call_.has("fail-on") ? exit_for(judge_gate(report.input, report.analysis)) : Exit::done;
}

}  // namespace bootsift

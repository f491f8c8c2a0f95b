#include "cli/report_output.hpp"

#include <fcntl.h>

#include <algorithm>

#include "cli/console.hpp"
#include "cli/run_access.hpp"
#include "report/analysis/failures.hpp"
#include "report/analysis/masking.hpp"

namespace bootsift {
namespace {

ReportFormat chosen_format(const Invocation& call) {
  if (const auto name = call.option("format")) {
    for (const auto& format : report_formats) {
      if (*name == format.name) {
        return format;
      }
    }
    throw InputError("there is no format '{}'. Use one of: {}.", *name, join(names_of(report_formats), ", "));
  }
  const std::string extension = lower_case(fs::path(call.option("output").value_or("")).extension().string());
  for (const auto& format : report_formats) {
    if (extension == format.extension) {
      return format;
    }
  }
  return report_formats.front();
}

void move_to_front(std::vector<ConfigResult>& configs, const std::string& name) {
  const auto config = std::ranges::find(configs, name, &ConfigResult::name);
  if (config == configs.end()) {
    const Strings names = names_of(configs);
    throw unknown_config(name, names);
  }
  std::rotate(configs.begin(), config, config + 1);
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
    : call_(call), format_(chosen_format(call)), margin_percent_(percent_option(call, "margin")) {
  if (call.option("fail-on").value_or("worse") != "worse") {
    throw InputError("--fail-on takes only 'worse'.");
  }
}

Exit ReportRequest::deliver(ReportInput input) const {
  input = without_secrets(std::move(input));
  input.design.margin_percent = margin_percent_.value_or(input.design.margin_percent);
  if (const auto baseline = call_.option("baseline")) {
    if (input.bisect) {
      throw InputError("a bisection's baseline is its good end. Leave out --baseline.");
    }
    move_to_front(input.results.configs, *baseline);
  }
  input.made = wall_clock();
  const Analysis analysis = analyse(input);
  const std::string report = format_.write(input, analysis);
  if (const auto file = call_.option("output")) {
    // Not by renaming: it may be a pipe or a device.
    write_all(open_file(*file, O_WRONLY | O_CREAT | O_TRUNC), report, *file);
  } else {
    print_raw(report);
  }
  return call_.has("fail-on") ? exit_for(judge_gate(input, analysis)) : Exit::done;
}

}  // namespace bootsift

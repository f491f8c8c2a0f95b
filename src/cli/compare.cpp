#include <algorithm>

#include "cli/report_output.hpp"
#include "cli/run_access.hpp"
#include "machine/plan/presets.hpp"
#include "report/progress/from_run.hpp"
#include "report/readers/result_files.hpp"

namespace bootsift {
namespace {

/// A number is a run's, unless a file has that name.
std::optional<int> as_run_number(const std::string& operand) {
  const auto number = to_integer(operand);
  return number && std::in_range<int>(*number) && !is_present(operand)
             ? std::optional(static_cast<int>(*number))
             : std::nullopt;
}

/// FILE or NAME=FILE. Both can hold `=`, so the files that exist decide where the name ends.
ResultFile file_operand(const std::string& operand) {
  if (is_present(operand)) {
    return {.path = operand};
  }
  for (auto at = operand.find('=', 1); at != std::string::npos; at = operand.find('=', at + 1)) {
    if (const std::string path = operand.substr(at + 1); is_present(path) || as_run_number(path)) {
      return {.path = path, .name = operand.substr(0, at), .is_named_by_user = true};
    }
  }
  return {.path = operand};
}

void load_text(const Invocation& call, ResultFile& file) try {
  if (const auto run = as_run_number(file.path)) {
    const ReportInput input = report_input(existing_runs(call.machine).load(*run));
    file.text = json_report(input, analyse(input));
    file.path = fmt::format("run {}", *run);
  } else {
    file.text = read_file(file.path);
  }
} catch (const Error& error) {
  throw InputError("{}", error.what());
}

/// The built-ins all print alike, so only --use can tell them apart.
OutputPresets output_presets(const Invocation& call) {
  if (const auto name = call.option("use")) {
    return {{named_preset(*name)}, true};
  }
  OutputPresets presets{all_presets()};
  std::erase_if(presets.list, [](const Benchmark& preset) { return preset.requirements.empty(); });
  return presets;
}

Exit compare_files(const Invocation& call) {
  const ReportRequest request(call);
  const auto boot_noise = percent_option(call, "boot-noise");
  const OutputPresets presets = output_presets(call);
  std::vector<ResultFile> files(call.operands.size());
  std::ranges::transform(call.operands, files.begin(), file_operand);
  for (auto& file : files) {
    if (boost::system::error_code unknown;
        call.has("output") && fs::equivalent(*call.option("output"), file.path, unknown)) {
      throw InputError("--output would overwrite {}, which is being compared. Give another file.", file.path);
    }
    load_text(call, file);
  }
  name_after_paths(files);
  std::vector<ReportInput> runs = read_result_files(std::move(files), presets);
  for (auto& input : runs) {
    input.design.boot_noise_percent = boot_noise.value_or(input.design.boot_noise_percent);
  }
  return request.deliver(std::move(runs));
}

}  // namespace

CommandSpec compare_command() {
  std::vector<OptionSpec> options = report_options();
  options.push_back(
      {"boot-noise", "PERCENT", "noise between boots to allow for a side with one log; 2 by default"});
  options.push_back({"use", "PRESET", "read every file through this preset: a name, or a preset file"});
  return {"compare", "FILE...", "report on result files or run numbers; NAME=FILE names a config", options,
          compare_files};
}

}  // namespace bootsift

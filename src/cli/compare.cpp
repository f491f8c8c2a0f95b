#include <algorithm>

#include "cli/report_output.hpp"
#include "core/base/error.hpp"
#include "report/readers/result_files.hpp"

namespace bootsift {
namespace {

/// FILE or NAME=FILE. Both can hold `=`, so the files that exist decide where the name ends.
ResultFile file_operand(const std::string& operand) {
  if (is_present(operand)) {
    return {.path = operand};
  }
  for (auto at = operand.find('=', 1); at != std::string::npos; at = operand.find('=', at + 1)) {
    if (is_present(operand.substr(at + 1))) {
      return {.path = operand.substr(at + 1), .name = operand.substr(0, at), .is_named_by_user = true};
    }
  }
  return {.path = operand};
}

Exit compare_files(const Invocation& call) {
  const ReportRequest request(call);
  const auto boot_noise = percent_option(call, "boot-noise");
  std::vector<ResultFile> files(call.operands.size());
  std::ranges::transform(call.operands, files.begin(), file_operand);
  name_after_paths(files);
  for (auto& file : files) {
    if (boost::system::error_code unknown;
        call.has("output") && fs::equivalent(*call.option("output"), file.path, unknown)) {
      throw InputError("--output would overwrite {}, which is being compared. Give another file.", file.path);
    }
    try {
      file.text = read_file(file.path);
    } catch (const Error& error) {
      throw InputError("{}", error.what());
    }
  }
  ReportInput input = read_result_files(std::move(files));
  input.design.boot_noise_percent = boot_noise.value_or(input.design.boot_noise_percent);
  return request.deliver(std::move(input));
}

}  // namespace

CommandSpec compare_command() {
  std::vector<OptionSpec> options = report_options();
  options.push_back(
      {"boot-noise", "PERCENT", "noise between boots to allow for a side with one log; 2 by default"});
  return {"compare", "FILE...", "report on result files; NAME=FILE names a config", options, compare_files};
}

}  // namespace bootsift

#pragma once

#include "cli/command.hpp"
#include "core/base/error.hpp"
#include "report/writers/formats.hpp"

namespace bootsift {

/// The options that `report` and `compare` share.
std::vector<OptionSpec> report_options();

/// By --format, or else by the extension of --output, or else the first.
template <typename Format, std::size_t count>
Format chosen_format(const Invocation& call, const std::array<Format, count>& formats) {
  const auto name = call.option("format");
  const std::string extension = lower_case(fs::path(call.option("output").value_or("")).extension().string());
  for (const auto& format : formats) {
    if (name ? *name == format.name : extension == format.extension) {
      return format;
    }
  }
  if (name) {
    throw InputError("there is no format '{}'. Use one of: {}.", *name, join(names_of(formats), ", "));
  }
  return formats.front();
}

/// To --output, or else to standard output.
void write_output(const Invocation& call, const std::string& text);

/// The value of an option that takes a percentage, if it was given. A bad one is an InputError.
std::optional<double> percent_option(const Invocation& call, const std::string& name);

/// Those options, checked before any results are read.
class ReportRequest {
 public:
  explicit ReportRequest(const Invocation& call);

  [[nodiscard]] std::optional<double> margin_percent() const { return margin_percent_; }

  /// Judges one run or several as asked, and writes the report.
  [[nodiscard]] Exit deliver(std::vector<ReportInput> runs) const;

 private:
  const Invocation& call_;
  ReportFormat format_;
  std::optional<double> margin_percent_;
};

}  // namespace bootsift

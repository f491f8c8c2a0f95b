#pragma once

#include "cli/command.hpp"
#include "report/writers/formats.hpp"

namespace bootsift {

/// The options that `report` and `compare` share.
std::vector<OptionSpec> report_options();

/// The value of an option that takes a percentage, if it was given. A bad one is an InputError.
std::optional<double> percent_option(const Invocation& call, const std::string& name);

/// Those options, checked before any results are read.
class ReportRequest {
 public:
  explicit ReportRequest(const Invocation& call);

  [[nodiscard]] std::optional<double> margin_percent() const { return margin_percent_; }

  /// Judges the results as asked, and writes the report.
  [[nodiscard]] Exit deliver(ReportInput input) const;

 private:
  const Invocation& call_;
  ReportFormat format_;
  std::optional<double> margin_percent_;
};

}  // namespace bootsift

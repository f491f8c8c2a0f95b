#pragma once

#include "cli/command.hpp"
#include "report/writers/formats.hpp"

namespace bootsift {

/// The options that `report` and `compare` share.
std::vector<OptionSpec> report_options();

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

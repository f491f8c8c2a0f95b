#pragma once

#include <array>

#include "report/analysis/analysis.hpp"

namespace bootsift {

struct ReportFormat {
  /// For --format.
  std::string_view name;
  std::string_view extension;
  std::string (*write)(const ReportInput&, const Analysis&);
};

constexpr std::array<ReportFormat, 6> report_formats{{{"text", ".txt", text_report},
                                                      {"json", ".json", json_report},
                                                      {"html", ".html", html_report},
                                                      {"md", ".md", markdown_report},
                                                      {"csv", ".csv", csv_report},
                                                      {"pts", ".xml", pts_report}}};

}  // namespace bootsift

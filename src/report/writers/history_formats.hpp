#pragma once

#include <array>

#include "report/analysis/history.hpp"

namespace bootsift {

std::string text_history(const History& history);
std::string json_history(const History& history);
std::string html_history(const History& history);
std::string markdown_history(const History& history);

/// As ReportFormat.
struct HistoryFormat {
  std::string_view name;
  std::string_view extension;
  std::string (*write)(const History&);
};

constexpr std::array<HistoryFormat, 4> history_formats{{{"text", ".txt", text_history},
                                                        {"json", ".json", json_history},
                                                        {"html", ".html", html_history},
                                                        {"md", ".md", markdown_history}}};

}  // namespace bootsift

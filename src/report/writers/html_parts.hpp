#pragma once

#include "report/analysis/analysis.hpp"

namespace bootsift {

/// Safe between tags and in a quoted attribute.
std::string html_text(std::string_view text);

/// The verdict as a word, with a shape and a colour that say the same.
std::string html_verdict(const Results& results, const Comparison& comparison);

/// The first row is the heading. Every cell is escaped. One letter of `alignment` a column: 'l' or 'r'.
std::string html_table(const std::vector<Strings>& rows, std::string_view alignment);

/// The sections of the page. Each is empty where it has nothing to show.
std::string html_changes(const Results& results, const Analysis& analysis);
std::string html_matrix(const Results& results, const Analysis& analysis);
std::string html_benchmarks(const Results& results, const Analysis& analysis);
std::string html_history(const ReportInput& input);
std::string html_system(const ReportInput& input);

}  // namespace bootsift

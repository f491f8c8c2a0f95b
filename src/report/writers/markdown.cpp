#include <fmt/format.h>

#include <algorithm>

#include "report/analysis/fact_groups.hpp"
#include "report/analysis/figures.hpp"

namespace bootsift {
namespace {

/// In a table's cell nothing can start a list, so a leading sign needs no escape there.
enum class MarkdownPlace { line, cell };

/// One line that no Markdown reads as markup, HTML or a link.
std::string markdown_text(std::string_view text, MarkdownPlace place = MarkdownPlace::line) {
  const bool is_signed_cell =
      place == MarkdownPlace::cell && (text.starts_with('-') || text.starts_with('+'));
  std::string escaped;
  for (const char c : printable(join(split(text), " "))) {
    const bool could_link = (c == ':' && (escaped.ends_with("http") || escaped.ends_with("https"))) ||
                            (c == '.' && escaped.ends_with("www"));
    const bool starts_list = (escaped.empty() && (c == '-' || c == '+')) ||
                             ((c == '.' || c == ')') && !escaped.empty() && to_integer(escaped) &&
                              contains(text, escaped + c + " "));
    if (c == '<') {
      escaped += "&lt;";
    } else if (c == '>') {
      escaped += "&gt;";
    } else if (c == '&') {
      escaped += "&amp;";
    } else if (could_link || (starts_list && !is_signed_cell) || contains("\\`*_[]|#~$@!", {&c, 1})) {
      escaped += {'\\', c};
    } else {
      escaped += c;
    }
  }
  return escaped;
}

class MarkdownPage {
 public:
  void heading(int level, std::string_view text) {
    text_ += std::string(level, '#') + " " + markdown_text(text) + "\n\n";
  }
  void paragraph(std::string_view text) { text_ += markdown_text(text) + "\n\n"; }

  void list(const Strings& items) {
    for (const auto& item : items) {
      text_ += "- " + markdown_text(item) + "\n";
    }
    text_ += items.empty() ? "" : "\n";
  }

  /// Indented, since no text can end such a block early.
  void verbatim(std::string_view text) {
    for (const auto& line : lines_of(printable(text))) {
      text_ += "    " + line;
    }
    text_ += text_.ends_with('\n') ? "\n" : "\n\n";
  }

  /// With one letter of `alignment` for each column: 'l' or 'r'.
  void table(const std::vector<Strings>& rows, std::string_view alignment) {
    for (const auto& row : rows) {
      for (const auto& cell : row) {
        text_ += "| " + markdown_text(cell, MarkdownPlace::cell) + " ";
      }
      text_ += "|\n";
      const bool is_heading = &row == &rows.front();
      if (is_heading) {
        for (const char side : alignment) {
          text_ += side == 'r' ? "|--:" : "|---";
        }
        text_ += "|\n";
      }
    }
    text_ += "\n";
  }

  [[nodiscard]] std::string text() const { return text_.substr(0, text_.size() - 1); }

 private:
  std::string text_;
};

void add_markdown_results(MarkdownPage& page, const Results& results, const Analysis& analysis) {
  for (const auto& pair : analysis.pairs) {
    page.heading(2, pair_title(results, pair.pair));
    page.table(comparison_table(results, analysis, pair), "lrrrrl");
  }
  for (const auto& note : verdict_notes(analysis)) {
    page.paragraph(note);
  }
  for (std::size_t config = 0; config < results.configs.size(); ++config) {
    // With nothing to compare, the values are shown by themselves.
    if (analysis.pairs.empty() && has_samples(results.configs[config])) {
      page.heading(2, results.configs[config].name);
      page.table(value_table(results, analysis, config), "lr");
    }
  }
  page.heading(2, "Configs");
  page.table(config_table(results), "lrll");
}

void add_markdown_bisection(MarkdownPage& page, const ReportInput& input) {
  page.heading(2, "Points tested");
  page.table(point_table(input), "lrrl");
  if (const Strings mail = regression_mail(*input.bisect); !mail.empty()) {
    page.heading(2, "For a regression report");
    page.verbatim(join(mail, "\n"));
  }
  if (const std::string log = replay_log(*input.bisect); !log.empty()) {
    page.heading(2, "For git bisect replay");
    page.verbatim(log);
  }
}

}  // namespace

std::string markdown_report(const ReportInput& input, const Analysis& analysis) {
  MarkdownPage page;
  page.heading(1, input.name);
  Strings answer = texts_of(analysis.answer);
  answer.insert(answer.end(), analysis.failures.begin(), analysis.failures.end());
  page.list(answer);
  if (!analysis.highlights.empty()) {
    page.paragraph(join(analysis.highlights, " "));
  }
  if (const auto state = state_sentence(input)) {
    page.paragraph(*state);
  }
  if (!analysis.warnings.empty()) {
    page.heading(2, "Warnings");
    page.list(analysis.warnings);
  }
  if (input.bisect) {
    add_markdown_bisection(page, input);
  } else {
    add_markdown_results(page, input.results, analysis);
  }
  page.paragraph(run_line(input));
  for (const auto& config : input.results.configs) {
    if (!config.last_words.empty()) {
      page.heading(2, "Last words of " + config.name);
      page.verbatim(config.last_words);
    }
  }
  for (const auto& group : group_facts(input)) {
    page.heading(2, group.title);
    auto rows = fact_table(group.facts);
    rows.insert(rows.begin(), {"fact", "value"});
    page.table(rows, "ll");
  }
  return page.text();
}

}  // namespace bootsift

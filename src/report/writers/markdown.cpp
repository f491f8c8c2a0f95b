#include <fmt/format.h>

#include <algorithm>

#include "report/sections/compose.hpp"
#include "report/writers/drawing.hpp"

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

class MarkdownDrawing {
 public:
  explicit MarkdownDrawing(const doc::Document& document) {
    page_.heading(1, document.title);
    for (const auto& section : document.sections) {
      if (section.is_pictures || section.id == "overview") {
        continue;
      }
      if (!section.title.empty()) {
        page_.heading(2, section.title);
      }
      for (const auto& block : section.blocks) {
        std::visit([this](const auto& each) { draw(each); }, block);
      }
    }
    page_.paragraph(document.subtitle);
  }

  [[nodiscard]] std::string text() const { return page_.text(); }

 private:
  void draw(const doc::Lines& block) { page_.list(texts_of(block.lines)); }
  void draw(const doc::Warnings& warnings) { page_.list(warnings.items); }
  void draw(const doc::ChangeChart& chart) { draw(chart.table); }
  void draw(const doc::StripChart& chart) { draw(chart.table); }
  void draw(const doc::CurveChart& chart) { draw(doc::table_of(chart)); }
  void draw(const doc::Flame& /*flame*/) {}
  void draw(const doc::Verbatim& verbatim) { page_.verbatim(verbatim.text); }

  void draw(const doc::Paragraph& paragraph) {
    if (!paragraph.is_legend) {
      page_.paragraph(paragraph.text);
    }
  }

  void draw(const doc::Table& table) {
    if (!table.caption.empty()) {
      page_.paragraph(table.caption);
    }
    // Markdown has no table without a heading.
    std::vector<Strings> rows{table.heading};
    rows.front().resize(table.alignment.size());
    std::ranges::transform(table.rows, std::back_inserter(rows), &doc::Row::cells);
    page_.table(rows, table.alignment);
  }

  MarkdownPage page_;
};

}  // namespace

std::string as_markdown(const doc::Document& document) { return MarkdownDrawing(document).text(); }

std::string markdown_report(const ReportInput& input, const Analysis& analysis) {
  return as_markdown(compose(input, analysis));
}

}  // namespace bootsift

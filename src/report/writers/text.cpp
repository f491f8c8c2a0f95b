#include <fmt/format.h>

#include <cmath>

#include "report/sections/compose.hpp"
#include "report/writers/drawing.hpp"
#include "report/writers/page.hpp"

namespace bootsift {
namespace {

class TextDrawing {
 public:
  explicit TextDrawing(const doc::Document& document) {
    for (const auto& section : document.sections) {
      if (section.is_pictures) {
        continue;
      }
      title_ = section.id == "caveats" ? "" : section.title;
      page_.gap();
      if (std::holds_alternative<doc::Verbatim>(section.blocks.front())) {
        write_subtitle(document);
      }
      for (const auto& block : section.blocks) {
        std::visit([this](const auto& each) { draw(each); }, block);
      }
    }
    write_subtitle(document);
  }

  [[nodiscard]] std::string text() const { return page_.text() + script_; }

 private:
  /// Before the parts that are for pasting, or else at the end.
  void write_subtitle(const doc::Document& document) {
    if (!std::exchange(has_subtitle_, true)) {
      page_.gap();
      page_.paragraph(document.subtitle, "", 2);
      page_.gap();
    }
  }

  /// A section's title waits for its first block that can be drawn.
  void begin_block() {
    if (!title_.empty()) {
      page_.paragraph("--- " + std::exchange(title_, "") + " ---");
    } else {
      page_.gap();
    }
  }

  /// If any line is too long, every finding goes below its subject, so that none breaks in mid-phrase.
  void draw(const doc::Lines& block) {
    const bool fits = std::ranges::all_of(
        block.lines, [](const AnswerLine& line) { return line.text().size() <= Page::width; });
    for (const auto& line : block.lines) {
      if (fits || line.subject.empty() || block.kind == doc::Lines::Kind::alarms) {
        page_.paragraph(plain_text_of(line), "", 2);
      } else {
        page_.paragraph(line.subject + ":");
        page_.paragraph(line.finding, "  ", 2);
      }
    }
  }

  void draw(const doc::Paragraph& paragraph) {
    if (!paragraph.is_legend) {
      if (!title_.empty()) {
        begin_block();
      }
      page_.paragraph(paragraph.text);
    }
  }

  void draw(const doc::Warnings& warnings) {
    for (const auto& warning : warnings.items) {
      page_.paragraph(warning, "Warning: ", 2);
    }
  }

  void draw(const doc::Table& table) {
    begin_block();
    if (!table.caption.empty()) {
      page_.paragraph(table.caption);
    }
    std::vector<Strings> rows;
    if (!table.heading.empty()) {
      rows.push_back(table.heading);
    }
    std::ranges::transform(table.rows, std::back_inserter(rows), &doc::Row::cells);
    page_.table(rows, table.alignment);
    page_.gap();
  }

  void draw(const doc::ChangeChart& chart) {
    if (chart.table.heading.size() > 1) {
      draw(chart.table);
      return;
    }
    doc::Table table{.heading = {"", "worse" + std::string(plot_width - 11, '.') + "better"},
                     .alignment = "ll"};
    for (std::size_t row = 0; row < chart.marks.size(); ++row) {
      table.rows.push_back({{chart.table.rows[row].cells.at(0), plot(chart.marks[row], chart.scale)}});
    }
    draw(table);
    page_.paragraph("o is a metric, ? an inconclusive one, # all together, and | no change.");
  }

  void draw(const doc::StripChart& chart) { draw(chart.table); }
  void draw(const doc::CurveChart& chart) { draw(doc::table_of(chart)); }
  void draw(const doc::Flame& /*flame*/) {}

  void draw(const doc::Verbatim& verbatim) {
    if (verbatim.kind == doc::Verbatim::Kind::script) {
      script_ = fmt::format("{}# --- {} ---\n{}", page_.text().ends_with("\n\n") ? "" : "\n",
                            std::exchange(title_, ""), printable(verbatim.text));
      return;
    }
    begin_block();
    if (verbatim.kind == doc::Verbatim::Kind::log) {
      for (const auto& line : split(verbatim.text, "\r\n")) {
        page_.paragraph(line, "  | ", 6);
      }
      return;
    }
    page_.gap();
    for (const auto& line : lines_of(verbatim.text)) {
      if (trim(line).empty()) {
        page_.gap();
      } else {
        page_.paragraph(line);
      }
    }
  }

  static constexpr std::size_t plot_width = 37;

  static std::string plot(const std::vector<doc::Mark>& marks, const doc::GainScale& scale) {
    std::string line(plot_width, '.');
    const auto at = [&](double gain) -> char& {
      return line.at(std::lround(scale.place(gain) / 100 * (plot_width - 1)));
    };
    at(0) = '|';
    for (const auto& mark : marks) {
      const char metric = mark.tone == doc::Tone::inconclusive ? '?' : 'o';
      at(mark.gain) = mark.is_overall ? '#' : metric;
    }
    return line;
  }

  Page page_;
  std::string title_;
  std::string script_;
  bool has_subtitle_ = false;
};

}  // namespace

std::string as_text(const doc::Document& document) { return TextDrawing(document).text(); }

std::string text_report(const ReportInput& input, const Analysis& analysis) {
  return as_text(compose(input, analysis));
}

}  // namespace bootsift

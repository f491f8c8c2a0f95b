#include "report/writers/page.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "report/writers/text_width.hpp"

namespace bootsift {
namespace {

constexpr std::size_t column_gap = 2;

/// At least one line, of printable text. Only a word longer than a whole line is broken.
Strings wrapped(std::string_view text, std::size_t width) {
  Strings lines(1);
  std::size_t used = 0;
  for (const auto& raw : split(text)) {
    const std::string word = printable(raw);
    if (used > 0 && used + 1 + text_width(word) > width) {
      lines.emplace_back();
      used = 0;
    }
    const std::string spaced = used > 0 ? " " + word : word;
    for (const auto& grapheme : graphemes_of(spaced)) {
      if (used + grapheme.columns > width) {
        lines.emplace_back();
        used = 0;
      }
      lines.back() += grapheme.bytes;
      used += grapheme.columns;
    }
  }
  return lines;
}

std::vector<std::size_t> fitted_widths(const std::vector<Strings>& rows, std::size_t count) {
  std::vector<std::size_t> widths(count);
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < count; ++i) {
      for (const auto& line : split(row.at(i), "\n")) {
        widths[i] = std::max(widths[i], std::min(Page::width, text_width(printable(line))));
      }
    }
  }
  while (std::accumulate(widths.begin(), widths.end(), count * column_gap) > Page::width) {
    --*std::ranges::max_element(widths);
  }
  return widths;
}

}  // namespace

void Page::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n")) {
    text_ += '\n';
  }
}

void Page::paragraph(std::string_view text, std::string_view lead, std::size_t hang) {
  const bool fits = lead.size() + text_width(printable(text)) <= width;
  std::string margin(lead);
  for (const auto& line : wrapped(text, width - std::max(lead.size(), fits ? 0 : hang))) {
    text_ += margin + line + '\n';
    margin.assign(hang, ' ');
  }
}

void Page::table(const std::vector<Strings>& rows, std::string_view alignment) {
  // Beyond this, columns would be too narrow for a number. The rest follow, beside the first again.
  constexpr std::size_t most_columns = 6;
  for (std::size_t from = 1; from == 1 || from < alignment.size(); from += most_columns - 1) {
    const std::size_t count = std::min(most_columns - 1, alignment.size() - from);
    std::vector<Strings> part;
    for (const auto& row : rows) {
      Strings& cells = part.emplace_back(1, row.at(0));
      std::ranges::copy(std::span(row).subspan(from, count), std::back_inserter(cells));
    }
    columns(part, alignment[0] + std::string(alignment.substr(from, count)));
  }
}

void Page::columns(const std::vector<Strings>& rows, std::string_view alignment) {
  const auto widths = fitted_widths(rows, alignment.size());
  for (const auto& row : rows) {
    std::vector<Strings> cells;
    std::size_t height = 0;
    // A long name reads better on a line of its own than in a narrow column.
    const bool name_is_long = text_width(printable(row[0])) > widths[0];
    if (name_is_long) {
      paragraph(row[0], "  ", 2 * column_gap);
    }
    for (std::size_t i = 0; i < widths.size(); ++i) {
      Strings& lines = cells.emplace_back();
      for (const auto& line : split(i == 0 && name_is_long ? "" : row[i], "\n")) {
        std::ranges::move(wrapped(line, widths[i]), std::back_inserter(lines));
      }
      height = std::max(height, cells.back().size());
    }
    for (std::size_t level = 0; level < height; ++level) {
      std::string line;
      for (std::size_t i = 0; i < widths.size(); ++i) {
        const std::string cell = level < cells[i].size() ? cells[i][level] : "";
        const std::string padding(widths[i] - std::min(widths[i], text_width(cell)), ' ');
        line.append(column_gap, ' ').append(alignment[i] == 'r' ? padding + cell : cell + padding);
      }
      text_ += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    }
  }
}

}  // namespace bootsift

#include "report/readers/csv_sheet.hpp"

#include "core/base/error.hpp"
#include "report/readers/csv_rows.hpp"

namespace bootsift {

std::optional<CsvSheet> CsvSheet::find(std::string_view text, const Strings& columns) {
  constexpr std::size_t searched_bytes = 64 << 10;
  CsvSheet sheet;
  for (const auto& line : lines_of(text.substr(0, searched_bytes))) {
    for (const char separator : {',', ';', '\t'}) {
      Strings names = split(lower_case(replace_all(line, "\"", "")), {&separator, 1});
      std::ranges::transform(names, names.begin(), trim);
      if (std::ranges::all_of(columns, [&](const std::string& column) { return is_one_of(column, names); })) {
        sheet.text_ = text;
        sheet.fields_needed_ =
            names.rend() - std::find_first_of(names.rbegin(), names.rend(), columns.begin(), columns.end());
        sheet.separator_ = separator;
        return sheet;
      }
    }
    text.remove_prefix(line.size());
    ++sheet.rows_above_;
  }
  return std::nullopt;
}

void CsvSheet::for_each_row(const std::function<void()>& visit) {
  for_each_csv_row(text_, separator_, [&](std::size_t number, const Strings& row) {
    const auto is_header = [&] { return std::ranges::equal(row, header_, {}, lower_case); };
    if (header_.empty()) {
      header_.resize(row.size());
      std::ranges::transform(row, header_.begin(), lower_case);
    }
    // Files that were joined repeat their header.
    if (is_header() || std::ranges::all_of(row, &std::string::empty)) {
      return true;
    }
    try {
      if (row.size() < fields_needed_ || row.size() > header_.size()) {
        throw InputError(
            "it has {} where the header has {}, so the file may be cut off. Get the whole file, "
            "or remove that row.",
            counted(row.size(), "field"), header_.size());
      }
      row_ = &row;
      visit();
    } catch (const InputError& error) {
      throw InputError("row {}: {}", rows_above_ + number, error.what());
    }
    return true;
  });
}

void CsvSheet::for_each_record(const Strings& numeric, const std::function<void()>& visit) {
  for_each_row([&] {
    for (const auto& column : numeric) {
      numbers_.learn_from(cell(column));
    }
  });
  for_each_row(visit);
}

std::string CsvSheet::cell(const std::string& column) const {
  const auto place = std::ranges::find(header_, column) - header_.begin();
  return place < std::ssize(*row_) ? row_->at(place) : "";
}

double CsvSheet::number(const std::string& column) const { return numbers_.read(cell(column), separator_); }

}  // namespace bootsift

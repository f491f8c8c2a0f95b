#pragma once

#include <functional>

#include "core/base/text.hpp"
#include "report/readers/csv_numbers.hpp"

namespace bootsift {

/// Another tool's CSV, whose columns are known by name, as it wrote it or as a spreadsheet saved it.
class CsvSheet {
 public:
  /// Nothing unless a row near the top names all these columns. A row that does not reach them all is taken
  /// to be cut off. `text` must outlive the sheet.
  static std::optional<CsvSheet> find(std::string_view text, const Strings& columns);

  /// Calls `visit` for each row below the header. `numeric` names the columns that show the decimal mark.
  /// An InputError from it is given the row's number.
  void for_each_record(const Strings& numeric, const std::function<void()>& visit);

  /// Of the row that is being visited. Empty for a column that the sheet lacks.
  [[nodiscard]] std::string cell(const std::string& column) const;
  [[nodiscard]] double number(const std::string& column) const;

 private:
  void for_each_row(const std::function<void()>& visit);

  std::string_view text_;
  char separator_ = ',';
  std::size_t rows_above_ = 0;
  std::size_t fields_needed_ = 0;
  Strings header_;
  const Strings* row_ = nullptr;
  CsvNumbers numbers_;
};

}  // namespace bootsift

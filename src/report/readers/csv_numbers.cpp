#include "report/readers/csv_numbers.hpp"

#include "core/base/error.hpp"
#include "core/base/number.hpp"
#include "core/base/text.hpp"

namespace bootsift {

void CsvNumbers::learn_from(const std::string& cell) {
  if (mark_) {
    return;
  }
  const bool with_point = spelt_number(cell, '.').has_value();
  if (with_point != spelt_number(cell, ',').has_value()) {
    mark_ = with_point ? '.' : ',';
  }
}

double CsvNumbers::read(const std::string& cell, char separator) const {
  const auto value = spelt_number(cell, mark_.value_or('.'));
  if (!value) {
    throw InputError("'{}' is not a number{}. Mend that cell.", cell.substr(0, 40),
                     mark_ ? fmt::format(" with '{}' as its decimal mark, as the others are", *mark_) : "");
  }
  if (!mark_ && (separator != ',' || contains(cell, ",")) && value != spelt_number(cell, ',')) {
    throw InputError(
        "'{}' could be {} or {}, and no other number shows which. Save the file without thousands "
        "separators, or with another number of decimals.",
        cell, *value, spelt_number(cell, ',').value_or(0));
  }
  return *value;
}

}  // namespace bootsift

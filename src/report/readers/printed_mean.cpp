#include "report/readers/printed_mean.hpp"

#include <cmath>

#include "core/base/error.hpp"
#include "report/readers/collector.hpp"

namespace bootsift {

PrintedDecimal printed_decimal(std::string_view text, double unit) {
  const auto value = to_double(replace_all(std::string(text), ",", "."));
  if (!value) {
    throw InputError("'{}' is not a number. Mend that line.", text.substr(0, 40));
  }
  const std::size_t mark = text.find_first_of(".,");
  const double decimals = mark == std::string_view::npos ? 0 : static_cast<double>(text.size() - mark - 1);
  return {scaled(*value, unit), std::pow(10, -decimals) * unit};
}

int run_count(double number) {
  if (number < 1 || number > 1e9) {
    throw InputError("{} cannot be a number of runs. Mend that line.", number);
  }
  return static_cast<int>(number);
}

RunSummary printed_mean(PrintedDecimal mean, double standard_error, int runs) {
  return {mean.value, std::hypot(standard_error, mean.resolution / 2), runs};
}

}  // namespace bootsift

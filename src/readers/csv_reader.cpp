#include <algorithm>
#include <array>
#include <cmath>

#include "readers/csv_numbers.hpp"
#include "readers/csv_rows.hpp"
#include "readers/readers.hpp"
#include "report/csv.hpp"
#include "system/error.hpp"

namespace bootsift {
namespace {

enum class Column : std::size_t {
  test,
  variant,
  unit,
  better,
  config,
  value,
  mean,
  se,
  n,
  boot,
  kernel,
  flags,
  judged,
  margin,
  looks,
  rows,
  count
};

constexpr std::array<std::string_view, static_cast<std::size_t>(Column::count)> column_names{
    "test", "variant", "unit",   "better", "config", "value",  "mean",  "se",
    "n",    "boot",    "kernel", "flags",  "judged", "margin", "looks", "rows"};

struct CsvHeader {
  char separator = ',';
  std::size_t row = 0;
  /// In lower case.
  Strings names;
};

/// The first row near the top that has two of the columns, under any of the usual separators.
std::optional<CsvHeader> find_csv_header(std::string_view text) {
  constexpr std::size_t deepest = 50;
  std::optional<CsvHeader> header;
  for (const char separator : {',', ';', '\t', '|'}) {
    try {
      for_each_csv_row(text.substr(0, 64 << 10), separator, [&](std::size_t row, Strings names) {
        std::ranges::transform(names, names.begin(), lower_case);
        const auto known = std::ranges::count_if(
            names, [](const auto& name) { return std::ranges::count(column_names, name) > 0; });
        if (!header && known >= 2) {
          header = {separator, row, names};
        }
        return !header && row < deepest;
      });
    } catch (const InputError&) {
      // A stray quote in a file of some other format.
      continue;
    }
  }
  return header;
}

class CsvTable {
 public:
  CsvTable(const ResultFile& file, CsvHeader header, Collector& results)
      : file_(file), header_(std::move(header)), results_(results) {
    for (std::size_t column = 0; column < places_.size(); ++column) {
      if (std::ranges::count(header_.names, column_names.at(column)) > 1) {
        throw InputError("it has two columns named '{}'. Remove one.", column_names.at(column));
      }
      places_.at(column) = std::ranges::find(header_.names, column_names.at(column)) - header_.names.begin();
    }
    if (!has(Column::test) || !has(Column::better) || (!has(Column::value) && !has(Column::mean))) {
      throw InputError(
          "its header, in row {}, needs the columns test and better, and either value or mean,se,n. It may "
          "also have "
          "variant, unit, config and boot.",
          header_.row);
    }
  }

  void read() {
    for_each_record([&] {
      for (const auto column : {Column::value, Column::mean, Column::se}) {
        numbers_.learn_from(cell(column));
      }
      ++records_;
    });
    for_each_record([&] { take_record(); });
  }

 private:
  [[nodiscard]] bool has(Column column) const {
    return places_.at(static_cast<std::size_t>(column)) < header_.names.size();
  }

  [[nodiscard]] const std::string& cell(Column column) const {
    static const std::string none;
    return has(column) ? row_->at(places_.at(static_cast<std::size_t>(column))) : none;
  }

  [[nodiscard]] std::string text(Column column) const { return from_spreadsheet_text(cell(column)); }
  [[nodiscard]] double number(Column column) const { return numbers_.read(cell(column), header_.separator); }

  [[nodiscard]] int count(Column column) const {
    const double value = number(column);
    if (value < 1 || value > 1e9 || value != std::floor(value)) {
      throw InputError("{} is '{}', and must be a whole number from 1.",
                       column_names.at(static_cast<std::size_t>(column)), cell(column));
    }
    return static_cast<int>(value);
  }

  void for_each_record(const std::function<void()>& visit) {
    const std::size_t needed =
        std::ranges::max(places_, {},
                         [&](std::size_t place) { return place < header_.names.size() ? place + 1 : 0; }) +
        1;
    for_each_csv_row(file_.text, header_.separator, [&](std::size_t number, const Strings& row) {
      const auto is_blank = [](const std::string& field) { return field.empty(); };
      if (number <= header_.row || std::ranges::all_of(row, is_blank)) {
        return true;
      }
      try {
        if (row.size() < needed) {
          throw InputError(
              "it has {} where the header has {}, so the file may be cut off. Get the whole file, or remove "
              "that row.",
              counted(row.size(), "field"), header_.names.size());
        }
        if (!std::all_of(row.begin() + std::min(std::ssize(header_.names), std::ssize(row)), row.end(),
                         is_blank)) {
          throw InputError("it has more fields than the header. Put quotes around any field that holds '{}'.",
                           header_.separator);
        }
        row_ = &row;
        // Files that were joined repeat their header.
        if (lower_case(cell(Column::better)) != "better") {
          visit();
        }
      } catch (const InputError& error) {
        throw InputError("row {}: {}", number, error.what());
      }
      return true;
    });
  }

  [[nodiscard]] Metric metric() const {
    const std::string better = lower_case(cell(Column::better));
    const bool is_higher = is_one_of(better, {"higher", "hib"});
    if (!is_higher && !is_one_of(better, {"lower", "lib"})) {
      throw InputError("better is '{}', and must be higher or lower.", better.substr(0, 40));
    }
    if (cell(Column::test).empty() || (has(Column::config) && cell(Column::config).empty())) {
      throw InputError(
          "it names no test or no config. Fill in that cell, also where it is the same as the one above.");
    }
    return {text(Column::test), text(Column::variant), text(Column::unit),
            is_higher ? Better::higher : Better::lower, lower_case(cell(Column::judged)) != "no"};
  }

  /// The columns that only bootsift writes are the same in every row, but for `rows` in one that is cut off.
  void take_own_columns() {
    if (has(Column::rows) && to_integer(cell(Column::rows)) != static_cast<std::int64_t>(records_)) {
      throw InputError(
          "the file was written with '{}' rows and has {}, so it is cut off. If you changed it on purpose, "
          "delete the column `rows`.",
          cell(Column::rows), records_);
    }
    if (has(Column::margin) && !std::exchange(has_design_, true)) {
      std::vector<double> looks;
      const std::string listed = cell(Column::looks);
      for (const auto& look : split(listed, " +")) {
        looks.push_back(to_double(look).value_or(0));
      }
      const auto planned = std::max<std::size_t>(1, split(listed.substr(0, listed.find('+'))).size());
      results_.input().design = checked_design(number(Column::margin), looks, static_cast<int>(planned));
    }
  }

  void take_record() {
    take_own_columns();
    const std::size_t index = results_.metric(metric());
    const std::size_t config = results_.config(has(Column::config) ? text(Column::config) : file_.name);
    results_.at(config).kernel = text(Column::kernel);
    results_.at(config).flags = text(Column::flags);
    const Column source = cell(Column::value).empty() ? Column::mean : Column::value;
    if (cell(source).empty()) {
      throw InputError("it has no value. Fill that in, or remove the row.");
    }
    if (cell(Column::se).empty() != cell(Column::n).empty() && cell(Column::n) != "1") {
      throw InputError("it has only one of se and n, so the file may be cut off. Give both, or neither.");
    }
    const bool is_summary = source == Column::mean || !cell(Column::se).empty();
    BootSamples& boot = !cell(Column::boot).empty() ? results_.boot(config, index, count(Column::boot))
                        : is_summary                ? results_.add_lone_boot(config, index)
                                                    : results_.lone_boot(config, index);
    boot.values.push_back(number(source));
    if (!cell(Column::se).empty()) {
      boot.summary = {boot.values.back(), std::abs(number(Column::se)), count(Column::n)};
    }
  }

  const ResultFile& file_;
  CsvHeader header_;
  Collector& results_;
  /// Of each column in a row. Past the end for one that is missing.
  std::array<std::size_t, column_names.size()> places_{};
  const Strings* row_ = nullptr;
  CsvNumbers numbers_;
  std::size_t records_ = 0;
  bool has_design_ = false;
};

}  // namespace

bool read_csv_results(const ResultFile& file, Collector& results) {
  const auto header = find_csv_header(file.text);
  if (header) {
    CsvTable(file, *header, results).read();
  }
  return header.has_value();
}

}  // namespace bootsift

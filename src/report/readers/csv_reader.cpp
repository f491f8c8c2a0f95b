#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/error.hpp"
#include "report/readers/csv_numbers.hpp"
#include "report/readers/csv_rows.hpp"
#include "report/readers/readers.hpp"
#include "report/writers/csv.hpp"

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
  build,
  resolution,
  host,
  cpu,
  product,
  boot_noise,
  margin,
  looks,
  rows,
  count
};

constexpr std::array<std::string_view, static_cast<std::size_t>(Column::count)> column_names{
    "test", "variant", "unit",       "better", "config", "value", "mean",       "se",
    "n",    "boot",    "kernel",     "flags",  "judged", "build", "resolution", "host",
    "cpu",  "product", "boot_noise", "margin", "looks",  "rows"};

struct CsvHeader {
  char separator = ',';
  std::size_t row = 0;
  /// In lower case.
  Strings names;
};

Strings as_column_names(Strings fields) {
  for (auto& field : fields) {
    field = lower_case(field);
    field = field == "units" ? "unit" : field;
  }
  return fields;
}

/// The row near the top that names the most columns, and at least two, under any of the usual separators.
std::optional<CsvHeader> find_csv_header(std::string_view text) {
  constexpr std::size_t deepest = 50;
  constexpr std::size_t searched_bytes = 64 << 10;
  std::optional<CsvHeader> header;
  std::ptrdiff_t most = 1;
  for (const char separator : {',', ';', '\t', '|'}) {
    try {
      for_each_csv_row(text.substr(0, searched_bytes), separator,
                       [&](std::size_t row, const Strings& fields) {
                         const Strings names = as_column_names(fields);
                         const auto known = std::ranges::count_if(
                             column_names, [&](std::string_view name) { return is_one_of(name, names); });
                         if (known > most) {
                           most = known;
                           header = {separator, row, names};
                         }
                         return row < deepest;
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
    if (!has(Column::judged) || !has(Column::margin) || !has(Column::looks)) {
      // These are bootsift's own only where they come together.
      std::fill(places_.begin() + static_cast<std::ptrdiff_t>(Column::judged), places_.end(),
                header_.names.size());
    }
    if (has(Column::n) && !has(Column::se)) {
      throw InputError(
          "it has the column n, but not se. Add the standard error, which is the standard deviation over the "
          "square root of n.");
    }
    if (!has(Column::test) || !has(Column::better) || (!has(Column::value) && !has(Column::mean))) {
      throw InputError(
          "its header, in row {}, needs the columns test and better, and either value or mean,se,n. It may "
          "also have variant, unit, config and boot.",
          header_.row);
    }
  }

  void read() {
    for_each_record([&] {
      for (const auto column : {Column::value, Column::mean, Column::se, Column::resolution}) {
        numbers_.learn_from(cell(column));
      }
      ++records_;
      fewest_fields_ = std::min(fewest_fields_, row_->size());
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

  /// Some cell reads "better", and not because a record has that word for a name.
  [[nodiscard]] bool is_header_row() const {
    const auto names_better = [](const std::string& field) {
      constexpr std::string_view name = "better";
      return field.size() == name.size() && lower_case(field) == name;
    };
    return std::ranges::any_of(*row_, names_better) &&
           !is_one_of(lower_case(cell(Column::better)), {"higher", "lower"});
  }

  /// Up to the last column that is read.
  [[nodiscard]] std::size_t fields_needed() const {
    std::size_t needed = 0;
    for (const std::size_t place : places_) {
      if (place < header_.names.size()) {
        needed = std::max(needed, place + 1);
      }
    }
    return needed;
  }

  BootSamples& boot_of_record(std::size_t config, std::size_t metric, bool is_summary) {
    if (!cell(Column::boot).empty()) {
      return results_.boot(config, metric, count(Column::boot));
    }
    return is_summary ? results_.add_lone_boot(config, metric) : results_.lone_boot(config, metric);
  }

  void for_each_record(const std::function<void()>& visit) {
    const std::size_t needed = fields_needed();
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
        if (!is_header_row()) {
          visit();
        } else if (as_column_names(row) != header_.names) {
          throw InputError("it is a second header, with other columns. Split the file there.");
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
    if (has(Column::margin) && !has_design_) {
      has_design_ = true;
      std::vector<double> looks;
      const std::string listed = cell(Column::looks);
      for (const auto& look : split(listed, " +")) {
        looks.push_back(to_double(look).value_or(0));
      }
      const auto planned = std::max<std::size_t>(1, split(listed.substr(0, listed.find('+'))).size());
      results_.input().design = checked_design(number(Column::margin), looks, static_cast<int>(planned));
      if (!cell(Column::boot_noise).empty()) {
        results_.input().design.boot_noise_percent = checked_boot_noise(number(Column::boot_noise));
      }
    }
  }

  std::size_t take_config() {
    const std::string booted = trim(text(Column::kernel) + " " + text(Column::flags));
    const std::string& default_name = booted.empty() ? file_.name : booted;
    const std::size_t index = results_.config(has(Column::config) ? text(Column::config) : default_name);
    ConfigResult& config = results_.at(index);
    if (!config.samples.empty() && trim(config.kernel + " " + config.flags) != booted) {
      throw InputError(
          "the config '{}' has another kernel or other flags here than before. Give each its own name.",
          config.name);
    }
    config.kernel = text(Column::kernel);
    config.flags = text(Column::flags);
    config.build = text(Column::build);
    take_machine(config);
    return index;
  }

  void take_machine(ConfigResult& config) {
    if (host_.value_or(cell(Column::host)) != cell(Column::host)) {
      throw InputError(
          "it is from another host or run than the rows above. Give the report of each instead.");
    }
    host_ = cell(Column::host);
    for (const auto column : {Column::host, Column::cpu, Column::product}) {
      if (config.samples.empty() && !cell(column).empty()) {
        config.facts.system[std::string(column_names.at(static_cast<std::size_t>(column)))] = text(column);
      }
    }
  }

  /// A column such as `threads` may well tell different tests apart.
  void warn_of_pooling(std::size_t config, std::size_t metric) {
    static const Strings harmless =
        split("run sample iteration repeat trial id # no date time timestamp note notes comment");
    for (std::size_t place = 0; place < std::min(row_->size(), header_.names.size()); ++place) {
      const std::string& name = header_.names[place];
      const bool is_read = std::ranges::count(places_, place) > 0;
      if (is_read || name.empty() || is_one_of(name, harmless)) {
        continue;
      }
      const std::string& first_cell =
          first_cells_.try_emplace({config, metric, place}, row_->at(place)).first->second;
      if (first_cell != row_->at(place)) {
        add_once(results_.input().warnings,
                 fmt::format("rows of {} that differ in the column '{}' are taken as the same test. If they "
                             "are not, move that into `variant`.",
                             file_.name, name));
      }
    }
  }

  /// An unquoted "1,250" becomes two fields, and a column that most rows leave out can hide the second.
  void refuse_split_number(Column source) const {
    const std::size_t next = places_.at(static_cast<std::size_t>(source)) + 1;
    if (header_.separator == ',' && row_->size() > fewest_fields_ && next < row_->size() &&
        to_integer(cell(source)) && to_double(row_->at(next)) && std::ranges::count(places_, next) == 0) {
      throw InputError(
          "'{},{}' could be one number or two. Put quotes around it, or give every row all its fields.",
          cell(source), row_->at(next));
    }
  }

  void take_record() {
    take_own_columns();
    const Metric named = metric();
    const std::size_t index = results_.metric(named);
    const double factor = results_.factor(named);
    const std::size_t config = take_config();
    warn_of_pooling(config, index);
    const Column source = cell(Column::value).empty() ? Column::mean : Column::value;
    if (cell(source).empty()) {
      throw InputError("it has no value. Fill that in, or remove the row.");
    }
    if (cell(Column::se).empty() != cell(Column::n).empty() && cell(Column::n) != "1") {
      throw InputError("it has only one of se and n, so the file may be cut off. Give both, or neither.");
    }
    refuse_split_number(source);
    const bool is_summary = !cell(Column::se).empty();
    BootSamples& boot = boot_of_record(config, index, is_summary);
    boot.values.push_back(scaled(number(source), factor));
    if (!cell(Column::resolution).empty()) {
      boot.resolution = scaled(std::abs(number(Column::resolution)), factor);
    }
    if (is_summary) {
      boot.is_lone = true;
      boot.summary = {boot.values.back(), scaled(std::abs(number(Column::se)), factor), count(Column::n)};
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
  std::size_t fewest_fields_ = SIZE_MAX;
  /// Of the other columns, by config, metric and place.
  std::map<std::array<std::size_t, 3>, std::string> first_cells_;
  std::optional<std::string> host_;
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

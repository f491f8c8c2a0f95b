#include <cmath>
#include <set>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "report/readers/csv_sheet.hpp"
#include "report/readers/json_readers.hpp"
#include "report/readers/printed_mean.hpp"
#include "report/readers/readers.hpp"

namespace bootsift {
namespace {

/// One repetition of a benchmark, or one statistic of them all.
struct GoogleRow {
  std::string name;
  /// "mean", "stddev" and so on. Empty for a repetition.
  std::string aggregate;
  /// For a statistic, this is the number of repetitions.
  double iterations = 0;
  double real = 0;
  double cpu = 0;
  std::string unit;
  std::optional<std::string> error;
};

/// The repetitions where the file has them, and otherwise their mean.
void add_google_rows(const ResultFile& file, const std::vector<GoogleRow>& rows, Collector& results) {
  const std::size_t config = results.config(file.name);
  std::set<std::string> has_values;
  std::map<std::string, double> deviations;
  for (const auto& row : rows) {
    if (row.aggregate.empty()) {
      has_values.insert(row.name);
    } else if (row.aggregate == "stddev") {
      deviations[row.name] = row.real;
    }
  }
  for (const auto& row : rows) {
    if (row.error) {
      results.input().warnings.push_back(
          fmt::format("{} gave no result under {}: {}", row.name, file.name, *row.error));
      continue;
    }
    const Metric real{row.name, "real", row.unit, Better::lower};
    if (row.aggregate.empty()) {
      results.add_runs(config, real, {row.real});
    } else if (row.aggregate == "mean" && has_values.insert(row.name).second) {
      if (!deviations.contains(row.name)) {
        throw InputError("'{}' has a mean and no deviation, so the file may be cut off. Get the whole file.",
                         row.name);
      }
      const int runs = run_count(row.iterations);
      results.add_means(config, real, {{row.real, std::abs(deviations[row.name]) / std::sqrt(runs), runs}});
    } else {
      continue;
    }
    if (!unit_factor(row.unit, "s")) {
      throw InputError("the time of '{}' is in '{}', which is no unit of time. Export it again.", row.name,
                       row.unit);
    }
    results.add_runs(config, {row.name, "cpu", row.unit, Better::lower, false}, {row.cpu});
  }
}

/// In a CSV only the name's ending marks a statistic, and a benchmark of the user's may end so too.
void find_aggregates(std::vector<GoogleRow>& rows) {
  std::set<std::string> names;
  std::ranges::transform(rows, std::inserter(names, names.end()), &GoogleRow::name);
  for (auto& row : rows) {
    const std::size_t cut = row.name.rfind('_');
    const std::string stem = row.name.substr(0, cut);
    if (cut != std::string::npos && names.contains(stem + "_mean") && names.contains(stem + "_stddev")) {
      row.aggregate = row.name.substr(cut + 1);
      row.name = stem;
    }
  }
}

}  // namespace

void read_google_benchmark_json(const ResultFile& file, const Json& benchmarks, Collector& results) {
  std::vector<GoogleRow> rows;
  for (const auto& entry : benchmarks) {
    GoogleRow row{.name = entry.value("run_name", entry.at("name").get<std::string>()),
                  .aggregate = text_field(entry, "aggregate_name")};
    if (entry.value("error_occurred", false) || entry.value("skipped", false)) {
      row.error = text_field(entry, "error_message") + text_field(entry, "skip_message");
    } else if (is_one_of(row.aggregate, {"", "mean", "stddev"})) {
      row.iterations = entry.at("iterations");
      row.real = entry.at("real_time");
      row.cpu = entry.at("cpu_time");
      row.unit = entry.at("time_unit");
    }
    rows.push_back(std::move(row));
  }
  add_google_rows(file, rows, results);
}

bool read_google_benchmark_csv(const ResultFile& file, Collector& results) {
  auto sheet = CsvSheet::find(file.text,
                              {"name", "iterations", "real_time", "cpu_time", "time_unit", "error_message"});
  if (!sheet) {
    return false;
  }
  std::vector<GoogleRow> rows;
  sheet->for_each_record({"real_time", "cpu_time"}, [&] {
    GoogleRow row{.name = sheet->cell("name"), .unit = sheet->cell("time_unit")};
    if (!sheet->cell("error_occurred").empty()) {
      row.error = sheet->cell("error_message");
    } else if (sheet->cell("iterations").empty() || row.name.ends_with("_cv")) {
      return;  // A fit of its complexity, or a ratio.
    } else {
      row.iterations = sheet->number("iterations");
      row.real = sheet->number("real_time");
      row.cpu = sheet->number("cpu_time");
    }
    rows.push_back(std::move(row));
  });
  find_aggregates(rows);
  add_google_rows(file, rows, results);
  return true;
}

}  // namespace bootsift

#include "report/writers/csv.hpp"

#include <fmt/format.h>

#include "report/analysis/analysis.hpp"

namespace bootsift {
namespace {

/// An apostrophe too, so that the reverse is never in doubt.
bool needs_apostrophe(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && contains("=+-@'", text.substr(first, 1));
}

/// Quoted also for the separators of other locales, where a spreadsheet would split it and find a formula.
std::string csv_field(const std::string& text) {
  const std::string safe = to_spreadsheet_text(printable(text));
  return safe.find_first_of(",;\"\t\n") == std::string::npos ? safe
                                                             : '"' + replace_all(safe, "\"", "\"\"") + '"';
}

/// Those that `continue` added follow a plus sign.
std::string looks_field(const Design& design) {
  std::string field;
  for (std::size_t i = 0; i < design.looks.size(); ++i) {
    field += fmt::format("{}{}", i == design.planned_looks ? " +" : " ", design.looks[i]);
  }
  return trim(field);
}

}  // namespace

std::string to_spreadsheet_text(const std::string& text) {
  return needs_apostrophe(text) ? "'" + text : text;
}

std::string from_spreadsheet_text(const std::string& cell) {
  return cell.starts_with('\'') && needs_apostrophe(cell.substr(1)) ? cell.substr(1) : cell;
}

std::string csv_report(const ReportInput& input, const Analysis& analysis) {
  const Results& results = input.results;
  Strings rows;
  for (std::size_t number = 0; number < results.configs.size(); ++number) {
    const ConfigResult& config = results.configs[number];
    const std::string machine = fmt::format(
        "{},{},{}",
        csv_field(analysis.fleet ? analysis.fleet->run_with(number).label : known_fact(config, "host")),
        csv_field(known_fact(config, "cpu")), csv_field(known_fact(config, "product")));
    for (const auto& [index, boots] : config.samples) {
      const Metric& metric = results.metrics.at(index);
      const std::string head =
          fmt::format("{},{},{},{},{}", csv_field(metric.benchmark), csv_field(metric.name),
                      csv_field(metric.unit), spelling(metric.better), csv_field(config.name));
      const std::string tail = fmt::format("{},{},{},{}", csv_field(config.kernel), csv_field(config.flags),
                                           metric.judged ? "yes" : "no", csv_field(config.build));
      for (const auto& boot : boots) {
        const std::string place = boot.is_lone && boots.size() == 1 ? "" : std::to_string(boot.boot);
        const std::string resolution = boot.resolution ? fmt::format("{}", *boot.resolution) : "";
        if (const auto& summary = boot.summary) {
          rows.push_back(fmt::format("{},{},{},{},{},{},{},{}", head, summary->mean, summary->standard_error,
                                     summary->runs, place, tail, resolution, machine));
          continue;
        }
        for (const double value : boot.values) {
          rows.push_back(fmt::format("{},{},,,{},{},{},{}", head, value, place, tail, resolution, machine));
        }
      }
    }
  }
  // With these, `compare` judges as the run did, and knows a file that is cut off between two rows.
  const std::string ending =
      fmt::format(",{},{},{},{}\n", analysis.design.boot_noise_percent, analysis.design.margin_percent,
                  looks_field(analysis.design), rows.size());
  std::string text =
      "test,variant,unit,better,config,value,se,n,boot,kernel,flags,judged,build,resolution,host,cpu,"
      "product,boot_noise,margin,looks,rows\n";
  for (const auto& row : rows) {
    text.append(row).append(ending);
  }
  return text;
}

}  // namespace bootsift

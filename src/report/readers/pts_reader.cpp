#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "core/base/error.hpp"
#include "core/base/pattern.hpp"
#include "core/stats/estimate.hpp"
#include "report/readers/readers.hpp"
#include "report/writers/pts.hpp"

namespace bootsift {
namespace {

std::string child_text(const pugi::xml_node& node, const char* name) { return trim(node.child_value(name)); }

/// Empty if the element holds no JSON, as in old versions.
std::string json_member(const pugi::xml_node& node, const std::string& key) {
  const auto object = nlohmann::json::parse(node.child_value("JSON"), nullptr, false);
  return object.contains(key) && object.at(key).is_string() ? object.at(key).get<std::string>() : "";
}

void read_pts_system(const pugi::xml_node& system, Collector& results) {
  ConfigResult& config = results.at(results.config(child_text(system, "Identifier")));
  // "Key: value, Key: value", where a value may hold commas.
  const std::string listed = ", " + child_text(system, "Hardware") + ", " + child_text(system, "Software");
  static const Pattern key(", ([A-Z][A-Za-z -]*): ");
  std::vector<Match> keys;
  key.for_each_match(listed, [&](const Match& match) { keys.push_back(match); });
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto* const end = i + 1 < keys.size() ? keys[i + 1][0].begin() : std::string_view(listed).end();
    const std::string value(keys[i][0].end(), end);
    const auto* const known = std::ranges::find(pts_fields, keys[i][1], &PtsField::key);
    if (keys[i][1] == "Kernel") {
      config.kernel = value.substr(0, value.find_first_of(" ,"));
    } else {
      config.facts.system[known != pts_fields.end() ? known->fact : lower_case(keys[i][1])] = value;
    }
  }
  for (const auto& field : pts_fields) {
    if (field.place != PtsField::Place::json) {
      continue;
    }
    if (const std::string value = json_member(system, field.key); !value.empty()) {
      config.facts.system[field.fact] = value;
    }
  }
  for (const auto& line : split(replace_all(json_member(system, "security"), " + ", "\n"), "\n")) {
    if (const auto colon = line.find(": "); colon != std::string::npos) {
      config.facts.vulnerabilities[line.substr(0, colon)] = line.substr(colon + 2);
    }
  }
}

double pts_number(const std::string& text, const std::string& title) {
  if (const auto number = to_double(trim(text))) {
    return *number;
  }
  throw InputError("'{}' has the value '{}', which is not one number with a decimal point. Mend it.", title,
                   text.substr(0, 40));
}

void read_pts_entry(const pugi::xml_node& entry, const Metric& metric, Collector& results) {
  const std::size_t config = results.config(child_text(entry, "Identifier"));
  const std::string printed = child_text(entry, "Value");
  if (printed.empty()) {
    results.at(config).failures.push_back(
        {trim(metric.benchmark + " " + metric.name), json_member(entry, "error"), 1});
    return;
  }
  const double value = pts_number(printed, metric.benchmark);
  std::vector<double> runs;
  for (const auto& run : split(child_text(entry, "RawString"), ":")) {
    runs.push_back(pts_number(run, metric.benchmark));
  }
  BootSamples& boot = results.add_lone_boot(config, results.metric(metric));
  boot.values = {value};
  // Some profiles give their best run, whose error the runs do not tell.
  if (const auto summary = summary_of(runs);
      summary && std::abs(summary->mean - value) <= 0.01 * std::abs(value)) {
    boot.values = runs;
    boot.summary = {value, summary->standard_error, summary->runs};
  }
  scale_boot(boot, results.factor(metric));
}

}  // namespace

bool read_pts_results(const ResultFile& file, Collector& results) {
  const auto start = file.text.find_first_not_of(" \t\r\n");
  if (start == std::string::npos || file.text[start] != '<') {
    return false;
  }
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer(file.text.data(), file.text.size()); !parsed) {
    throw InputError("its XML is cut off or damaged, at byte {}: {}. Get the whole file.", parsed.offset,
                     parsed.description());
  }
  const auto root = document.child("PhoronixTestSuite");
  if (!root.next_sibling("PhoronixTestSuite").empty()) {
    throw InputError("it is two files joined. Give each by itself.");
  }
  results.input().name = child_text(root.child("Generated"), "Title");
  for (const auto& system : root.children("System")) {
    read_pts_system(system, results);
  }
  std::map<std::string, std::string> first_arguments;
  for (const auto& result : root.children("Result")) {
    const std::string proportion = child_text(result, "Proportion");
    Metric metric{trim(child_text(result, "Title") + " " + child_text(result, "AppVersion")),
                  child_text(result, "Description"), child_text(result, "Scale"),
                  proportion == "HIB" ? Better::higher : Better::lower};
    if (child_text(result, "DisplayFormat") != "BAR_GRAPH" || !is_one_of(proportion, {"HIB", "LIB"})) {
      results.input().warnings.push_back(
          fmt::format("{} is not compared: it is no single number with a better direction.",
                      trim(metric.benchmark + " " + metric.name)));
      continue;
    }
    const std::string arguments = child_text(result, "Arguments");
    // Results that differ only in their arguments are different tests.
    const std::string identity = join({metric.benchmark, metric.name, results.unit_of(metric)}, "\n");
    const std::string& earlier_arguments = first_arguments.try_emplace(identity, arguments).first->second;
    if (earlier_arguments != arguments) {
      metric.name += " (" + arguments + ")";
    }
    for (const auto& entry : result.child("Data").children("Entry")) {
      read_pts_entry(entry, metric, results);
    }
  }
  return !root.empty();
}

}  // namespace bootsift

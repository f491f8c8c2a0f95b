#include "report/writers/pts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <pugixml.hpp>
#include <set>
#include <sstream>

#include "core/base/error.hpp"
#include "core/stats/noise.hpp"
#include "report/analysis/analysis.hpp"

namespace bootsift {
namespace {

// In bytes, to stay within the Test Suite's schema.
constexpr std::size_t longest_title = 50;
constexpr std::size_t longest_identifier = 120;
constexpr std::size_t longest_name = 126;
constexpr std::size_t longest_description = 2048;

/// Within the schema's limit, and without the two characters that XML forbids and a terminal does not.
std::string xml_text(std::string_view text, std::size_t most_bytes = std::string::npos) {
  std::string safe =
      replace_all(replace_all(printable(text), "\xef\xbf\xbe", "\uFFFD"), "\xef\xbf\xbf", "\uFFFD");
  while (most_bytes < safe.size() && (safe[most_bytes] & 0xc0) == 0x80) {
    --most_bytes;
  }
  return safe.substr(0, most_bytes);
}

void add_children(pugi::xml_node parent, const std::vector<std::pair<const char*, std::string>>& children) {
  for (const auto& [name, text] : children) {
    parent.append_child(name).text() = xml_text(text).c_str();
  }
}

/// The Test Suite joins results to systems by these, and loses one that holds `<`.
Strings system_identifiers(const Results& results) {
  Strings identifiers;
  for (const auto& config : results.configs) {
    const std::string name = xml_text(replace_all(config.name, "<", "\u2039"), longest_identifier);
    identifiers.push_back(name.empty() || is_one_of(name, identifiers)
                              ? fmt::format("{} #{}", name, identifiers.size() + 1)
                              : name);
  }
  return identifiers;
}

void add_system(pugi::xml_node root, const ConfigResult& config, const std::string& identifier,
                const std::string& time) {
  std::map<PtsField::Place, Strings> listed;
  nlohmann::json details{{"kernel-parameters", config.flags}};
  const auto list = [&](PtsField::Place place, const char* key, const std::string& value) {
    // A comma would shift the columns of the Test Suite's CSV.
    listed[place].push_back(fmt::format("{}: {}", key, replace_all(value, ",", ";")));
  };
  for (const auto& [fact, key, place] : pts_fields) {
    if (const auto known = config.facts.system.find(fact);
        known == config.facts.system.end() || known->second == "unknown") {
      continue;
    }
    if (place == PtsField::Place::json) {
      details[key] = config.facts.system.at(fact);
    } else {
      list(place, key, config.facts.system.at(fact));
    }
  }
  if (!config.kernel.empty()) {
    list(PtsField::Place::software, "Kernel", config.kernel);
  }
  Strings security;
  for (const auto& [name, state] : config.facts.vulnerabilities) {
    security.push_back(fmt::format("{}: {}", name, state));
  }
  details["security"] = join(security, " + ");
  add_children(root.append_child("System"),
               {{"Identifier", identifier},
                {"Hardware", join(listed[PtsField::Place::hardware], ", ")},
                {"Software", join(listed[PtsField::Place::software], ", ")},
                {"User", ""},
                {"TimeStamp", time},
                {"TestClientVersion", ""},
                {"Notes", config.problem},
                {"JSON", details.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace)}});
}

/// The Test Suite takes the mean, which one stall would move.
std::vector<double> points_less_stall(const Results& results, std::size_t config, std::size_t metric,
                                      const NoiseSigns& signs) {
  std::vector<double> points = evidence_points(results, config, metric);
  for (const auto& stall : signs.stalls) {
    if (stall.left_out && stall.config == config) {
      points.erase(results.metrics[metric].better == Better::lower ? std::ranges::max_element(points)
                                                                   : std::ranges::min_element(points));
    }
  }
  return points;
}

void add_result(pugi::xml_node root, const Results& results, std::size_t index, const Strings& identifiers) {
  const Metric& metric = results.metrics[index];
  const std::string title = xml_text(metric.benchmark, longest_title);
  const bool title_is_whole = title == metric.benchmark && title.size() >= 2;
  pugi::xml_node result = root.append_child("Result");
  add_children(result,
               {{"Identifier", "local/bootsift-1.0.0"},
                {"Title", title_is_whole || title.size() > 8 ? title : "Test " + title},
                {"AppVersion", ""},
                // Title is no part of a result's identity, and of two that share one only the last is kept.
                {"Arguments", metric.benchmark},
                {"Description", title_is_whole ? metric.name : metric.benchmark + " - " + metric.name},
                {"Scale", metric.unit},
                {"Proportion", metric.better == Better::higher ? "HIB" : "LIB"},
                {"DisplayFormat", "BAR_GRAPH"}});
  const NoiseSigns signs = find_noise_signs(results, index);
  pugi::xml_node data = result.append_child("Data");
  for (std::size_t config = 0; config < results.configs.size(); ++config) {
    // One value a boot, so that the standard error that the Test Suite derives is an honest one.
    if (const auto points = points_less_stall(results, config, index, signs); !points.empty()) {
      const double mean =
          std::accumulate(points.begin(), points.end(), 0.0) / static_cast<double>(points.size());
      add_children(data.append_child("Entry"), {{"Identifier", identifiers[config]},
                                                {"Value", fmt::format("{}", mean)},
                                                {"RawString", fmt::format("{}", fmt::join(points, ":"))}});
    }
  }
  if (data.first_child().empty()) {
    root.remove_child(result);
  }
}

}  // namespace

std::string pts_report(const ReportInput& input, const Analysis& analysis) {
  const Results& results = input.results;
  const std::string time = format_time(input.ended.value_or(input.started.value_or(input.made))) + ":00";
  Strings answer(analysis.answer.size());
  std::ranges::transform(analysis.answer, answer.begin(), plain_text_of);
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("PhoronixTestSuite");
  add_children(root.append_child("Generated"),
               {{"Title", input.name.empty() ? "bootsift" : xml_text(input.name, longest_name)},
                {"LastModified", time},
                {"TestClient", "bootsift"},
                {"Description", xml_text(join(answer, "; "), longest_description)}});
  const Strings identifiers = system_identifiers(results);
  for (std::size_t config = 0; config < results.configs.size(); ++config) {
    add_system(root, results.configs[config], identifiers[config], time);
  }
  for (std::size_t metric = 0; metric < results.metrics.size(); ++metric) {
    if (results.metrics[metric].judged) {
      add_result(root, results, metric, identifiers);
    }
  }
  if (root.child("Result").empty()) {
    throw Error("nothing has been measured, and a Phoronix file must hold a result. Use another format.");
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace bootsift

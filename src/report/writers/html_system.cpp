#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/kernel/trial_line.hpp"
#include "report/analysis/fact_groups.hpp"
#include "report/analysis/figures.hpp"
#include "report/writers/html_parts.hpp"

namespace bootsift {
namespace {

/// Each value of one fact, in the order first seen, with the configs that have it.
using FactValues = std::vector<std::pair<std::string, Strings>>;

std::map<std::string, std::string> facts_to_show(const ConfigResult& config) {
  auto facts = config.facts.system;
  facts.insert(config.facts.vulnerabilities.begin(), config.facts.vulnerabilities.end());
  if (!config.kernel.empty()) {
    facts["kernel"] = config.kernel;
  }
  if (config.pti) {
    facts["page-table isolation"] = pti_cell(config.pti);
  }
  if (facts.contains("cmdline")) {
    // The marker differs in every boot, and means nothing.
    Words line = parse_words(facts["cmdline"]);
    std::erase_if(line, [](const std::string& word) { return word_name(word) == marker_name; });
    facts["cmdline"] = format_words(line);
  }
  return facts;
}

/// The words that some other value lacks are marked.
std::string marked_value(const std::string& value, const FactValues& all) {
  std::string html;
  for (const auto& word : split(value)) {
    const bool is_shared = std::ranges::all_of(
        all, [&](const auto& other) { return contains(" " + other.first + " ", " " + word + " "); });
    html += is_shared ? html_text(word) + " " : "<mark>" + html_text(word) + " </mark>";
  }
  return replace_all(html, "</mark><mark>", "");
}

std::string configs_cell(const Strings& names) {
  const std::string listed = html_text(join(names, "\n"));
  constexpr std::size_t most_unfolded = 4;
  return names.size() <= most_unfolded ? listed
                                       : fmt::format("<details><summary>{}</summary>{}</details>",
                                                     counted(names.size(), "config"), listed);
}

}  // namespace

std::string html_system(const ReportInput& input) {
  std::map<std::string, FactValues> facts;
  for (const ConfigResult* const config : described_configs(input)) {
    for (const auto& [name, value] : facts_to_show(*config)) {
      FactValues& values = facts[name];
      const auto known = std::ranges::find(values, value, &FactValues::value_type::first);
      if (known == values.end()) {
        values.emplace_back(value, Strings{config->name});
      } else {
        known->second.push_back(config->name);
      }
    }
  }
  std::string differing;
  Facts shared;
  for (const auto& [name, values] : facts) {
    if (values.size() == 1) {
      (values[0].first == "Not affected" ? shared.vulnerabilities : shared.system)[name] = values[0].first;
      continue;
    }
    differing += fmt::format(R"(<tr><th rowspan="{}">{}</th>)", values.size(), html_text(name));
    for (const auto& [value, configs] : values) {
      differing += fmt::format(R"({}<td>{}</td><td class="names soft">{}</td></tr>)"
                               "\n",
                               &value == &values[0].first ? "" : "<tr>", marked_value(value, values),
                               configs_cell(configs));
    }
  }
  std::string html =
      differing.empty() ? "" : R"(<h3>What differs</h3><table class="facts">)" + differing + "</table>";
  if (const auto rows = fact_table(shared); !rows.empty()) {
    html += R"(<h3>What is shared</h3><table class="facts">)";
    for (const auto& row : rows) {
      html += fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", html_text(row[0]), html_text(row[1]));
    }
    html += "</table>";
  }
  return html.empty() ? "" : R"(<section id="system"><h2>System</h2>)" + html + "</section>\n";
}

}  // namespace bootsift

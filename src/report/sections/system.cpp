#include <fmt/format.h>

#include "core/kernel/trial_line.hpp"
#include "report/analysis/figures.hpp"
#include "report/sections/parts.hpp"

namespace bootsift {
namespace {

/// Each value of one fact, in the order first seen, with the configs that have it.
class FactValues {
 public:
  void add(const std::string& value, const std::string& config) {
    const auto [place, is_new] = places_.try_emplace(value, list_.size());
    if (is_new) {
      list_.emplace_back(value, Strings{});
    }
    list_[place->second].second.push_back(config);
  }

  [[nodiscard]] const std::vector<std::pair<std::string, Strings>>& list() const { return list_; }

 private:
  std::vector<std::pair<std::string, Strings>> list_;
  std::map<std::string, std::size_t> places_;
};

Variables facts_to_show(const ConfigResult& config) {
  Variables facts = config.facts.system;
  facts.insert(config.facts.vulnerabilities.begin(), config.facts.vulnerabilities.end());
  if (facts.contains("cmdline")) {
    facts["cmdline"] = format_words(owners_words(parse_words(facts["cmdline"])));
  }
  return facts;
}

/// The words that every value has, in the order of the first.
Words shared_words(const FactValues& values) {
  Words shared = parse_words(values.list().front().first);
  for (const auto& [value, configs] : values.list()) {
    const Words words = parse_words(value);
    std::erase_if(shared, [&](const std::string& word) { return !is_one_of(word, words); });
  }
  return shared;
}

void add_differing(doc::Table& table, const std::string& name, const FactValues& values,
                   const Words& shared) {
  constexpr std::size_t most_named = 4;
  bool is_first = true;
  for (const auto& [value, configs] : values.list()) {
    Words own = parse_words(value);
    std::erase_if(own, [&](const std::string& word) { return is_one_of(word, shared); });
    std::string cell = shared.empty() ? value : format_words(own);
    if (cell.empty()) {
      cell = "no other word";
    }
    table.rows.push_back(
        {{std::exchange(is_first, false) ? name : "", cell, join(first_few(configs, most_named), ", ")}});
  }
}

doc::Table shared_table(const Variables& facts) {
  doc::Table table{.caption = "What is shared", .alignment = "ll"};
  std::map<std::string, Strings> lists;
  for (const auto& [name, value] : facts) {
    if (value == "unknown" || value == "Not affected") {
      lists[value == "unknown" ? value : "not affected by"].push_back(name);
    } else {
      table.rows.push_back({{name, value}});
    }
  }
  for (const auto& [kind, names] : lists) {
    table.rows.push_back({{kind, join(names, ", ")}});
  }
  return table;
}

}  // namespace

doc::Section configs_section(const ReportInput& input) {
  constexpr std::size_t most_open_rows = 60;
  const auto& configs = input.results.configs;
  doc::Table table{.caption = counted(configs.size(), "config"),
                   .heading = {"config", "boots", "PTI", "status"},
                   .alignment = "lrll",
                   .is_folded = configs.size() > most_open_rows};
  for (const auto& config : configs) {
    const std::string booted = trim(config.kernel + " " + config.settings());
    table.rows.push_back(
        {{config.name == booted || booted.empty() ? config.name : fmt::format("{} ({})", config.name, booted),
          std::to_string(config.boots), pti_cell(config.pti), spelling(config.status)}});
  }
  doc::Section section{"configs", "Details: configs"};
  if (!configs.empty()) {
    section.blocks.emplace_back(std::move(table));
  }
  return section;
}

doc::Section system_section(const ReportInput& input, const Analysis& analysis) {
  std::map<std::string, FactValues> facts;
  for (std::size_t index = 0; index < input.results.configs.size(); ++index) {
    // Of a bisection, only the ends.
    if (const ConfigResult& config = input.results.configs[index]; config.role != Role::search_point) {
      for (const auto& [name, value] : facts_to_show(config)) {
        facts[name].add(value, analysis.names[index]);
      }
    }
  }
  constexpr std::size_t most_open_rows = 100;
  doc::Table differing{.caption = "What differs", .heading = {"fact", "value", "under"}, .alignment = "lll"};
  Variables shared;
  for (const auto& [name, values] : facts) {
    if (values.list().size() == 1) {
      shared[name] = values.list().front().first;
      continue;
    }
    const Words words = name == "cmdline" ? shared_words(values) : Words{};
    add_differing(differing, name, values, words);
    if (!words.empty()) {
      shared[name] = format_words(words);
    }
  }
  differing.is_folded = differing.rows.size() > most_open_rows;
  doc::Section section{"system", "Details: system"};
  for (const auto& table : {differing, shared_table(shared)}) {
    if (!table.rows.empty()) {
      section.blocks.emplace_back(table);
    }
  }
  return section;
}

}  // namespace bootsift

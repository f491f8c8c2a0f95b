#include "machine/plan/read_metrics.hpp"

#include <algorithm>

#include "core/base/pattern.hpp"
#include "core/base/units.hpp"

namespace bootsift {
namespace {

void check_groups(const Value& table, const MetricRule& rule) {
  const Pattern pattern(rule.regex);
  const Pattern section(rule.section);
  if (!pattern.value_group()) {
    throw table.error(
        "the regular expression captures nothing. Put brackets round the number, as in 'took ([0-9.]+)'.");
  }
  const auto is_group = [&](const std::string& name) {
    return pattern.named_groups().contains(name) || section.named_groups().contains(name);
  };
  for (const auto& name : placeholders(rule.name + " " + rule.unit)) {
    if (!is_group(name)) {
      throw table.error(
          fmt::format("nothing captures {{{0}}}. Add (?P<{0}>...) to 'regex' or to 'section'.", name));
    }
  }
  if (is_group("unit") && rule.unit.empty()) {
    throw table.error(R"(a metric that captures its unit needs one to convert to. Add, say, unit = "ms".)");
  }
  if (!rule.printed_in.empty() && !unit_factor(rule.printed_in, rule.unit)) {
    throw table.error(fmt::format("'{}' cannot be converted to '{}'. Remove 'printed_in', or change 'unit'.",
                                  rule.printed_in, rule.unit));
  }
}

MetricRule read_metric(const Value& table) {
  const Section section(table, "a metric",
                        "name regex unit better section printed_in decimal optional judged");
  const auto name = section.find("name");
  MetricRule rule{.name = name ? name->name() : "value",
                  .regex = read_regex(section.require("regex", "'result: ([0-9.]+)'"))};
  if (const auto heading = section.find("section")) {
    rule.section = read_regex(*heading);
  }
  if (const auto decimal = section.find("decimal")) {
    rule.decimal = decimal->choice({".", ","});
  }
  section.read("unit", rule.unit);
  section.read("printed_in", rule.printed_in);
  section.read("optional", rule.optional);
  check_groups(*section.find("regex"), rule);
  section.read("judged", rule.judged);
  if (rule.judged || section.find("better")) {
    rule.better = section.require("better", R"("higher" (or "lower"))").choice<Better>();
  }
  return rule;
}

}  // namespace

std::string read_regex(const Value& regex) {
  if (regex.text().empty()) {
    throw regex.error(fmt::format("'{}' is empty, and would match anything. Remove it.", regex.key()));
  }
  if (const auto problem = Pattern(regex.text()).problem()) {
    throw regex.error(*problem);
  }
  return regex.text();
}

std::vector<MetricRule> read_metrics(const Value& tables) {
  std::vector<MetricRule> rules;
  for (const auto& table : tables.items()) {
    rules.push_back(read_metric(table));
    const std::string& name = rules.back().name;
    if (placeholders(name).empty() && std::ranges::count(rules, name, &MetricRule::name) > 1) {
      throw table.error(fmt::format("two metrics are named '{}'. Give each its own name.", name));
    }
  }
  return rules;
}

}  // namespace bootsift

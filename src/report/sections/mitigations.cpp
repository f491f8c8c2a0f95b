#include <fmt/format.h>

#include "report/sections/parts.hpp"

namespace bootsift {
namespace {

std::string additivity_sentence(const MitigationRanking& ranking) {
  if (ranking.additivity == Additivity::unknown) {
    return "Whether the parts add up to the whole cannot be told from these boots.";
  }
  const std::string sum =
      fmt::format("{:.0f}%", 100 * ranking.parts_percent.value() / ranking.whole.saved_percent.value());
  if (ranking.additivity == Additivity::adds_up) {
    return fmt::format("The parts add up to the whole, within the noise: they come to {} of it.", sum);
  }
  return fmt::format("The parts do not add up to the whole: they come to {} of it. {}", sum,
                     ranking.additivity == Additivity::parts_are_less
                         ? "Some cost goes only when several are off, or has no flag of its own."
                         : "Some of them save the same time.");
}

/// A part's size is in the answer or the details. Here it is a share, which is what ranks and adds.
std::string share_cell(const MitigationRanking& ranking, const MitigationCost& cost) {
  if (!cost.saved_percent) {
    return "not measured";
  }
  if (!cost.is_shown) {
    return "none shown";
  }
  const double whole = ranking.whole.saved_percent.value_or(0);
  return ranking.whole.is_shown && whole > 0 ? fmt::format("{:.0f}%", 100 * *cost.saved_percent / whole)
                                             : "some";
}

std::string exposed_cell(const MitigationCost& cost, const ConfigResult& config) {
  Strings lines;
  for (const auto& [name, line] : cost.exposed) {
    lines.push_back(fmt::format("{}: {}", name, line));
  }
  if (lines.empty()) {
    return config.facts.vulnerabilities.empty() ? "not read" : "no line changed";
  }
  return join(lines, "\n");
}

}  // namespace

doc::Section mitigations_section(const Results& results, const Analysis& analysis) {
  doc::Section section{"mitigations", "What each mitigation costs"};
  for (const auto& ranking : analysis.mitigations) {
    doc::Table table{
        .caption = analysis.mitigations.size() > 1 ? "Under " + analysis.names[ranking.baseline] : "",
        .heading = {"turned off", "share of the cost", "what the kernel then says"},
        .alignment = "lrl"};
    std::vector<MitigationCost> costs = ranking.parts;
    costs.push_back(ranking.whole);
    for (const auto& cost : costs) {
      table.rows.push_back({{replace_all(cost.name, "+", ", "), share_cell(ranking, cost),
                             exposed_cell(cost, results.configs[cost.config])}});
    }
    section.blocks.emplace_back(table);
    section.blocks.emplace_back(doc::Paragraph{additivity_sentence(ranking)});
  }
  if (!section.blocks.empty()) {
    section.blocks.emplace_back(
        doc::Paragraph{"The dearest is first. This is only what each costs: whether a machine can do without "
                       "one depends on what runs there, which no benchmark shows."});
  }
  return section;
}

}  // namespace bootsift

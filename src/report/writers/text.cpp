#include <algorithm>

#include "report/analysis/fact_groups.hpp"
#include "report/analysis/figures.hpp"
#include "report/writers/page.hpp"

namespace bootsift {
namespace {

/// If any line is too long, every finding goes below its subject, so that none breaks in mid-phrase.
void write_answer(Page& page, const Analysis& analysis) {
  const bool fits = std::ranges::all_of(
      analysis.answer, [](const AnswerLine& line) { return line.text().size() <= Page::width; });
  for (const auto& line : analysis.answer) {
    if (fits || line.subject.empty()) {
      page.paragraph(plain_text_of(line), "", 2);
    } else {
      page.paragraph(line.subject + ":");
      page.paragraph(line.finding, "  ", 2);
    }
  }
}

void write_failures(Page& page, const Analysis& analysis) {
  for (const auto& line : analysis.failures) {
    page.paragraph(line, "", 2);
  }
}

void write_caveats(Page& page, const ReportInput& input, const Analysis& analysis) {
  page.gap();
  if (const auto state = state_sentence(input)) {
    page.paragraph(*state);
  }
  for (const auto& warning : analysis.warnings) {
    page.paragraph(warning, "Warning: ", 2);
  }
}

void write_results(Page& page, const Results& results, const Analysis& analysis) {
  for (const auto& pair : analysis.pairs) {
    page.gap();
    page.paragraph(pair_title(results, pair.pair));
    page.table(comparison_table(results, analysis, pair), "lrrrrl");
  }
  page.gap();
  for (const auto& note : verdict_notes(analysis)) {
    page.paragraph(note);
  }
  for (std::size_t config = 0; config < results.configs.size(); ++config) {
    // With nothing to compare, the values are shown by themselves.
    if (analysis.pairs.empty() && has_samples(results.configs[config])) {
      page.gap();
      page.paragraph(results.configs[config].name);
      page.table(value_table(results, analysis, config), "lr");
    }
  }
}

void write_configs(Page& page, const ReportInput& input) {
  page.gap();
  page.paragraph(run_line(input), "", 2);
  if (!input.results.configs.empty()) {
    page.table(config_table(input.results), "lrll");
  }
}

void write_last_words(Page& page, const ReportInput& input) {
  for (const auto& config : input.results.configs) {
    if (!config.last_words.empty()) {
      page.gap();
      page.paragraph("Last words of " + config.name);
      for (const auto& line : split(config.last_words, "\r\n")) {
        page.paragraph(line, "  | ", 6);
      }
    }
  }
}

void write_system(Page& page, const ReportInput& input) {
  for (const auto& group : group_facts(input)) {
    page.gap();
    page.paragraph(group.title);
    page.table(fact_table(group.facts), "ll");
  }
}

std::string bisection_text(const ReportInput& input, const Analysis& analysis) {
  Page page;
  write_answer(page, analysis);
  write_failures(page, analysis);
  write_caveats(page, input, analysis);
  page.gap();
  page.paragraph(run_line(input), "", 2);
  page.table(point_table(input), "lrrl");
  write_last_words(page, input);
  write_system(page, input);
  if (const Strings mail = regression_mail(*input.bisect); !mail.empty()) {
    page.gap();
    page.paragraph("--- For a regression report ---");
    page.gap();
    for (const auto& line : mail) {
      if (line.empty()) {
        page.gap();
      } else {
        page.paragraph(line);
      }
    }
  }
  const std::string log = replay_log(*input.bisect);
  return page.text() + (log.empty() ? "" : "\n# --- For git bisect replay ---\n" + printable(log));
}

}  // namespace

std::string text_report(const ReportInput& input, const Analysis& analysis) {
  if (input.bisect) {
    return bisection_text(input, analysis);
  }
  Page page;
  write_answer(page, analysis);
  write_failures(page, analysis);
  page.gap();
  for (const auto& sentence : analysis.highlights) {
    page.paragraph(sentence, "", 2);
  }
  write_caveats(page, input, analysis);
  write_results(page, input.results, analysis);
  write_configs(page, input);
  write_last_words(page, input);
  write_system(page, input);
  return page.text();
}

}  // namespace bootsift

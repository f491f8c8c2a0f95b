#include <fmt/format.h>

#include "core/base/embedded.hpp"
#include "report/analysis/figures.hpp"
#include "report/writers/html_parts.hpp"

namespace bootsift {
namespace {

/// The first few, and the rest folded away. The items are HTML already.
std::string html_folded_list(const Strings& items, std::string_view kind) {
  constexpr std::size_t shown = 6;
  std::string html = fmt::format(R"(<ul class="{}">)", kind);
  const bool folds = items.size() > shown + 2;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (folds && i == shown) {
      html += fmt::format(R"(</ul><details><summary>{} more</summary><ul class="{}">)", items.size() - shown,
                          kind);
    }
    html += "<li>" + items[i] + "</li>\n";
  }
  return html + (folds ? "</ul></details>\n" : "</ul>\n");
}

std::string html_list(Strings texts, std::string_view kind) {
  for (auto& text : texts) {
    text = html_text(text);
  }
  return html_folded_list(texts, kind);
}

std::string html_answer(const Answer& answer, std::string_view kind) {
  Strings items;
  for (const auto& line : answer) {
    const std::string subject = line.subject.empty() ? "" : "<b>" + html_text(line.subject) + ":</b> ";
    items.push_back(subject + html_text(line.finding));
  }
  return html_folded_list(items, kind);
}

std::string html_caveats(const ReportInput& input, const Analysis& analysis) {
  Strings caveats = analysis.warnings;
  caveats.insert(caveats.begin(), analysis.allowances.begin(), analysis.allowances.end());
  if (const auto reason = why_provisional(analysis); reason && !input.bisect) {
    caveats.insert(caveats.begin(), "Verdicts marked * are provisional: " + *reason);
  }
  if (const auto state = state_sentence(input)) {
    caveats.insert(caveats.begin(), *state);
  }
  return caveats.empty() ? ""
                         : R"(<section class="caveats"><h2>What weakens this</h2>)" + html_list(caveats, "") +
                               "</section>\n";
}

std::string html_verbatim(const std::string& title, const std::string& text) {
  return text.empty() ? ""
                      : fmt::format("<section><h2>{}</h2><pre>{}</pre></section>\n", html_text(title),
                                    html_text(text));
}

}  // namespace

std::string html_text(std::string_view text) {
  std::string escaped = printable(text);
  for (const auto& [special, entity] :
       {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}}) {
    escaped = replace_all(std::move(escaped), special, entity);
  }
  return escaped;
}

std::string html_verdict(const Results& results, const Comparison& comparison) {
  return fmt::format(R"(<span class="verdict {}">{}</span>)",
                     comparison.verdict ? verdict_name(*comparison.verdict) : "",
                     verdict_cell(results, comparison));
}

std::string html_table(const std::vector<Strings>& rows, std::string_view alignment) {
  std::string html = "<table>";
  for (const auto& row : rows) {
    html += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) {
      html += fmt::format("<{0}{1}>{2}</{0}>", &row == &rows.front() ? "th" : "td",
                          alignment[i] == 'r' ? R"( class="n")" : "", html_text(row[i]));
    }
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string html_report(const ReportInput& input, const Analysis& analysis) {
  const Results& results = input.results;
  std::string body = html_answer(analysis.answer, input.bisect ? "answer bisection" : "answer");
  if (!analysis.failures.empty()) {
    body += html_list(analysis.failures, "answer failures");
  }
  if (!analysis.highlights.empty()) {
    body += html_list(analysis.highlights, "highlights");
  }
  body += html_caveats(input, analysis);
  if (input.bisect) {
    body += html_history(input) +
            html_verbatim("For a regression report", join(regression_mail(*input.bisect), "\n")) +
            html_verbatim("For git bisect replay", replay_log(*input.bisect));
  } else {
    body += html_changes(results, analysis) + html_matrix(results, analysis) +
            html_benchmarks(results, analysis) + "<section><h2>Configs</h2>" +
            html_table(config_table(results), "lrll") + "</section>\n";
  }
  body += html_system(input);
  for (const auto& config : results.configs) {
    body += html_verbatim("Last words of " + config.name, config.last_words);
  }
  return fill_template(embedded_files().at("web/report.html"),
                       {{"TITLE", html_text(input.name)},
                        {"RUN", html_text(run_line(input))},
                        {"STYLE", std::string(embedded_files().at("web/report.css"))},
                        {"BODY", body}});
}

}  // namespace bootsift

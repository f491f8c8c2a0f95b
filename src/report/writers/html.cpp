#include <fmt/format.h>

#include "core/base/embedded.hpp"
#include "report/analysis/figures.hpp"
#include "report/writers/html_parts.hpp"

namespace bootsift {
namespace {

std::string html_item(const std::string& item) {
  return html_text(item.starts_with("- ") ? item.substr(2) : item);
}

/// The subject comes before the last colon.
std::string html_finding(const std::string& line) {
  const auto colon = line.rfind(": ");
  return colon == std::string::npos
             ? html_text(line)
             : "<b>" + html_text(line.substr(0, colon + 1)) + "</b>" + html_text(line.substr(colon + 1));
}

/// The first few, and the rest folded away.
std::string html_list(const Strings& items, std::string_view kind,
                      std::string (*show)(const std::string&) = html_item) {
  constexpr std::size_t shown = 6;
  std::string html = fmt::format(R"(<ul class="{}">)", kind);
  const bool folds = items.size() > shown + 2;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (folds && i == shown) {
      html += fmt::format(R"(</ul><details><summary>{} more</summary><ul class="{}">)", items.size() - shown,
                          kind);
    }
    html += "<li>" + show(items[i]) + "</li>\n";
  }
  return html + (folds ? "</ul></details>\n" : "</ul>\n");
}

std::string html_caveats(const ReportInput& input, const Analysis& analysis) {
  Strings caveats = analysis.warnings;
  if (const auto note = input.bisect ? std::nullopt : provisional_note(analysis)) {
    caveats.insert(caveats.begin(),
                   replace_all(*note, "* Provisional:", "Verdicts marked * are provisional:"));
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
  std::string body = input.bisect ? html_list(analysis.answer, "answer bisection")
                                  : html_list(analysis.answer, "answer", html_finding);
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

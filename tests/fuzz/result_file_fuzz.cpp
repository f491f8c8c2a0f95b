#include "core/base/error.hpp"
#include "fuzz.hpp"
#include "machine/plan/presets.hpp"
#include "report/analysis/several_runs.hpp"
#include "report/readers/result_files.hpp"
#include "report/writers/formats.hpp"

using namespace bootsift;

void fuzz(const std::string& input) {
  static const OutputPresets presets{all_presets()};
  std::vector<ReportInput> runs;
  try {
    std::vector<ResultFile> files{{"a", input, "a"}};
    if (input.size() % 2 == 1) {
      files.push_back({"b", input + "\n", "b"});
    }
    runs = read_result_files(files, presets);
  } catch (const InputError&) {
    return;
  }
  const auto [results, analysis] =
      runs.size() > 1 ? analyse_runs(runs) : JudgedReport{runs[0], analyse(runs[0])};
  require(!contains(html_report(results, analysis), "<script"), "a name is never markup");
  require(!contains(text_report(results, analysis) + markdown_report(results, analysis), "\x1b"),
          "nor a terminal's command");
  require(csv_report(results, analysis).ends_with('\n') && json_report(results, analysis).ends_with("}\n"),
          "whatever is read can be written");
}

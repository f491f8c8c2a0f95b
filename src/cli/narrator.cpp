#include "cli/narrator.hpp"

#include <fmt/format.h>

#include "cli/console.hpp"
#include "core/state/progress.hpp"
#include "machine/boot/notices.hpp"
#include "report/analysis/analysis.hpp"
#include "report/analysis/masking.hpp"
#include "report/progress/from_run.hpp"
#include "report/progress/status.hpp"
#include "run/store/run_files.hpp"
#include "run/store/run_reader.hpp"

namespace bootsift {

void Narrator::recorded(const State& state, const Event& event) {
  if (const auto line = narration(state, event)) {
    say(*line);
  }
  if (is_milestone(event) || state.closed) {
    update_login_notice(state);
  }
}

void Narrator::halted(const State& state, Disarmed known) {
  say(fmt::format("run {} is paused, and {}. `sudo bootsift continue` carries on.", state.id,
                  describe(known)));
  update_login_notice(state);
}

void Narrator::save_reports(const State& state) {
  try {
    const ReportInput input = without_secrets(report_input(state));
    const fs::path directory = run_directory(machine_, state.id);
    const Analysis analysis = analyse(input);
    const auto save = [&](const char* name, const std::string& text) {
      write_private_file(directory / name, text, state.spec.reader);
    };
    save("report.json", json_report(input, analysis));
    save("report.html", html_report(input, analysis));
    if (const std::string log = input.bisect ? replay_log(*input.bisect) : ""; !log.empty()) {
      save("bisect.log", log);
    }
    save("report.txt", text_report(input, analysis));
  } catch (const std::exception& error) {
    warn(fmt::format("{}. The results are kept: `bootsift report {}` prints them.", error.what(), state.id));
  }
}

void Narrator::update_login_notice(const State& state) const {
  const Progress latest{.run = state.id, .queued = state.queued};
  set_login_notice(machine_, login_notice(state, earlier_runs_of_the_night(machine_, latest)));
}

void Narrator::say(const std::string& message) { bootsift::say(message); }

}  // namespace bootsift

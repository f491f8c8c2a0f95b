#include "cli/narrator.hpp"

#include "boot/notices.hpp"
#include "cli/console.hpp"
#include "report/analysis.hpp"
#include "report/from_run.hpp"
#include "report/status.hpp"
#include "run/store.hpp"

namespace bootsift {

void Narrator::recorded(const State& state, const Event& event) {
  if (const auto line = narration(state, event)) {
    say(*line);
  }
  if (std::holds_alternative<event::Arrived>(event) || state.closed) {
    set_login_notice(machine_, login_notice(state));
  }
}

void Narrator::halted(const State& state) {
  say(fmt::format("run {} is paused, and the machine is not armed. `sudo bootsift continue` carries on.",
                  state.id));
  set_login_notice(machine_, login_notice(state));
}

void Narrator::save_reports(const State& state) {
  try {
    const ReportInput input = report_input(state);
    const fs::path directory = run_directory(machine_, state.id);
    const Analysis analysis = analyse(input);
    write_file(directory / "report.json", json_report(input, analysis));
    write_file(directory / "report.html", html_report(input, analysis));
    if (const std::string log = input.bisect ? replay_log(*input.bisect) : ""; !log.empty()) {
      write_file(directory / "bisect.log", log);
    }
    write_file(directory / "report.txt", text_report(input, analysis));
  } catch (const std::exception& error) {
    warn(fmt::format("{}. The results are kept: `bootsift report {}` prints them.", error.what(), state.id));
  }
}

void Narrator::say(const std::string& message) { bootsift::say(message); }

}  // namespace bootsift

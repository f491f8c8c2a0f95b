#include "report/progress/status.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "core/state/step.hpp"
#include "report/analysis/analysis.hpp"
#include "report/analysis/masking.hpp"
#include "report/progress/from_run.hpp"

namespace bootsift {
namespace {

const std::string& config_name(const State& state, const event::Arming& arming) {
  return state.evidence.configs.at(arming.trial.config).name;
}

std::string question_about(const Config& config) {
  return fmt::format("waiting for you to judge {}: sudo bootsift mark good, bad or skip", config.name);
}

std::string activity_of(const State& state) {
  if (state.closed) {
    const std::string& reason = state.conclusion->reason;
    if (reason.empty()) {
      return "the report is ready: bootsift report";
    }
    return state.phase == Phase::done ? reason + " The report is ready: bootsift report" : reason;
  }
  if (state.phase == Phase::paused) {
    return fmt::format("{}`sudo bootsift continue` carries on",
                       state.pause_reason.empty() ? "" : state.pause_reason + "; ");
  }
  if (state.conclusion) {
    return "going home";
  }
  if (!state.started && state.spec.not_before) {
    return "waiting until " + format_time(*state.spec.not_before);
  }
  if (state.phase == Phase::queued) {
    return "waiting for its turn";
  }
  if (state.pending) {
    return "rebooting into " + config_name(state, state.pending->arming);
  }
  if (const auto& build = state.boot.open_build) {
    const Config& config = state.evidence.configs.at(build->config);
    return fmt::format("{} {}{}", config.kernel.is_layout_spent ? "linking a new layout of" : "building",
                       config.name, build->from_scratch ? " again, from scratch" : "");
  }
  if (const Config* const config = awaiting_mark(state)) {
    return question_about(*config);
  }
  if (state.outage) {
    return "waiting for the builder: " + state.outage->reason;
  }
  if (!state.boot.trial) {
    return "choosing the next trial";
  }
  const std::string& config = config_name(state, *state.boot.trial);
  if (state.boot.is_profiling()) {
    return "profiling under " + config;
  }
  if (state.boot.open_benchmark) {
    return fmt::format("running {} under {}", state.spec.benchmarks.at(*state.boot.open_benchmark), config);
  }
  return fmt::format("{} under {}", state.boot.readied ? "between benchmarks" : "waiting for quiet", config);
}

const char* pti_state(std::optional<bool> pti) {
  if (!pti.has_value()) {
    return "unknown";
  }
  return *pti ? "on" : "off";
}

/// Null unless the event holds the facts of a trial.
const event::Verified* findings_in(const Event& event) {
  const auto* const readied = std::get_if<event::Readied>(&event);
  const auto* const found =
      readied != nullptr && readied->found ? &*readied->found : std::get_if<event::Verified>(&event);
  return found != nullptr && !found->facts.system.empty() ? found : nullptr;
}

std::string run_title(const Progress& progress, const std::string& name) {
  return fmt::format("run {}{}", progress.run, name.empty() ? "" : " (" + name + ")");
}

std::string indented(const Strings& lines) { return lines.empty() ? "" : "  " + join(lines, "\n  ") + "\n"; }

std::string notice_of_end(int run, Phase phase) {
  return fmt::format("bootsift: run {0} is over: {1}. Its report is ready: bootsift report {0}\n", run,
                     spelling(phase));
}

std::string notice_of(const State& state) {
  const std::string run = fmt::format("bootsift: run {}", state.id);
  if (state.closed) {
    return notice_of_end(state.id, state.phase);
  }
  if (state.phase == Phase::paused) {
    return run + " is paused. To carry on: sudo bootsift continue\n";
  }
  if (const Config* const config = awaiting_mark(state)) {
    // A patch's subject is not for everyone. A commit id, a release and flags are.
    const bool is_public = state.spec.bisect->settings.over != Over::patches;
    return fmt::format("{} is {}\n", run,
                       question_about(is_public ? *config : Config{.name = "this kernel"}));
  }
  return run +
         " is going. The machine will reboot without asking, and work here disturbs it.\n"
         "To look: bootsift status. To stop: sudo bootsift pause\n";
}

}  // namespace

RunStatus run_status(const State& state, std::vector<int> waiting) {
  return {.progress = progress_of(state),
          .waiting = std::move(waiting),
          .name = state.spec.name,
          .activity = activity_of(state),
          .failures = state.failures,
          .is_building = state.boot.open_build.has_value()};
}

RunStatus run_status(const Progress& progress, std::vector<int> waiting) {
  return {.progress = progress,
          .waiting = std::move(waiting),
          .activity = "the rest is for root, and for whoever started it"};
}

std::string status_text(const RunStatus& status) {
  const Progress& progress = status.progress;
  std::string text = fmt::format("{}: {}, boot {} of {}", run_title(progress, status.name),
                                 spelling(progress.phase), progress.boots, progress.boots_expected);
  // A plan that does not fit ends at its deadline, which is shown below.
  if (progress.time_left && progress.fits) {
    text += fmt::format(", about {} left", format_duration(*progress.time_left));
  }
  text += fmt::format("\n  {}\n", status.activity) + indented(status.answer);
  if (progress.deadline) {
    text += fmt::format("  home by {}{}\n", format_time(*progress.deadline),
                        progress.fits ? "" : "; the plan cannot fit, and will stop early");
  }
  if (!status.failures.empty() && status.failures.back() != status.activity) {
    text += fmt::format("  {}; the latest: {}\n", counted(status.failures.size(), "failure"),
                        status.failures.back());
  }
  if (!status.waiting.empty()) {
    text += fmt::format("  waiting behind it: run {}\n", fmt::join(status.waiting, ", "));
  }
  for (const auto& run : status.earlier) {
    text += fmt::format("{}: {}. Its report: bootsift report {}\n{}", run_title(run.progress, run.name),
                        spelling(run.progress.phase), run.progress.run, indented(run.answer));
  }
  return text;
}

std::string progress_line(const RunStatus& status, std::size_t width) {
  constexpr int bar = 20;
  const Progress& progress = status.progress;
  const int filled = progress.time_left ? bar * progress.boots / std::max(1, progress.boots_expected) : bar;
  const std::string line =
      fmt::format("[{:.<{}}] boot {} of {}, {}: {}", std::string(filled, '#'), bar, progress.boots,
                  progress.boots_expected,
                  progress.time_left ? "about " + format_duration(*progress.time_left) + " left"
                                     : spelling(progress.phase),
                  join(split(status.activity), " "));
  return printable(line.substr(0, width));
}

std::string status_json(const std::optional<RunStatus>& status) {
  nlohmann::ordered_json document{{"format", 1}, {"run", nullptr}, {"state", nullptr}};
  if (status) {
    const Progress& progress = status->progress;
    document.update({{"run", progress.run},
                     {"name", status->name},
                     {"state", spelling(progress.phase)},
                     {"activity", status->activity},
                     {"boots", progress.boots},
                     {"boots_expected", progress.boots_expected},
                     {"seconds_left", nullptr},
                     {"fits_deadline", progress.fits},
                     {"waiting", status->waiting},
                     {"failures", status->failures},
                     {"earlier", nlohmann::ordered_json::array()}});
    for (const auto& run : status->earlier) {
      document["earlier"].push_back(
          {{"run", run.progress.run}, {"name", run.name}, {"state", spelling(run.progress.phase)}});
    }
    if (progress.time_left) {
      document["seconds_left"] = std::lround(to_seconds(*progress.time_left));
    }
  }
  return document.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace) + "\n";
}

std::optional<std::string> narration(const State& state, const Event& event) {
  if (std::holds_alternative<event::Verified>(event) && awaiting_mark(state) != nullptr) {
    return activity_of(state);
  }
  if (const event::Verified* const found = findings_in(event); found != nullptr && state.boot.trial) {
    return fmt::format("boot {} of {}: {} verified, PTI {}", state.reboots, progress_of(state).boots_expected,
                       config_name(state, *state.boot.trial), pti_state(found->pti));
  }
  if (const auto* const warned = std::get_if<event::Warned>(&event)) {
    return "warning: " + warned->text;
  }
  if (std::holds_alternative<event::BenchmarkBegan>(event) || std::holds_alternative<event::Armed>(event) ||
      std::holds_alternative<event::BuildBegan>(event) ||
      std::holds_alternative<event::ProfileBegan>(event)) {
    return activity_of(state);
  }
  if (std::holds_alternative<event::BuildEnded>(event) && state.outage) {
    return activity_of(state);
  }
  if (std::holds_alternative<event::Closed>(event)) {
    return fmt::format("run {} {} after {}. Its report: bootsift report {}", state.id,
                       state.phase == Phase::done ? "is done" : spelling(state.phase),
                       counted(state.reboots, "boot"), state.id);
  }
  return std::nullopt;
}

std::string login_notice(const State& state, const std::vector<Progress>& earlier) {
  std::string notice;
  for (const auto& progress : earlier) {
    notice += notice_of_end(progress.run, progress.phase);
  }
  return notice + notice_of(state);
}

Strings brief_answer(const State& state) {
  constexpr std::size_t most_findings = 2;
  if (!state.closed || state.phase != Phase::done) {
    return {};
  }
  const Analysis analysis = analyse(without_secrets(report_input(state)));
  Strings lines = texts_of(analysis.answer);
  lines.resize(std::min(lines.size(), state.spec.bisect ? 1 : most_findings));
  if (!analysis.alarms.empty()) {
    lines.insert(lines.begin(), "In the kernel's log: " + analysis.alarms.front().text);
  }
  lines.insert(lines.end(), analysis.failures.begin(), analysis.failures.end());
  return lines;
}

}  // namespace bootsift

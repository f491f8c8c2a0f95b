#include "report/status.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "run/forecast.hpp"
#include "run/step.hpp"

namespace bootsift {
namespace {

const std::string& config_name(const State& state, const event::Arming& arming) {
  return state.evidence.configs.at(arming.trial.config).name;
}

std::string activity_of(const State& state) {
  if (state.closed) {
    return state.conclusion->reason.empty()
               ? "the report is ready: bootsift report"
               : state.conclusion->reason +
                     (state.phase == Phase::done ? " The report is ready: bootsift report" : "");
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
    return fmt::format("building {}{}", state.evidence.configs.at(build->config).name,
                       build->from_scratch ? " again, from scratch" : "");
  }
  if (!state.boot.trial) {
    return "choosing the next trial";
  }
  const std::string& config = config_name(state, *state.boot.trial);
  if (state.boot.open_benchmark) {
    return fmt::format("running {} under {}", state.spec.benchmarks.at(*state.boot.open_benchmark), config);
  }
  return fmt::format("{} under {}", state.boot.readied ? "between benchmarks" : "waiting for quiet", config);
}

}  // namespace

RunStatus run_status(const State& state, std::vector<int> waiting) {
  const int left = state.closed ? 0 : trials_left(state) + 1;
  RunStatus status{.run = state.id,
                   .name = state.spec.name,
                   .state = std::string(phase_name(state.phase)),
                   .activity = activity_of(state),
                   .boots = state.reboots,
                   .boots_expected = state.reboots + left,
                   .waiting = std::move(waiting),
                   .failures = state.failures,
                   .is_building = state.boot.open_build.has_value(),
                   .is_at_rest = state.closed || state.phase == Phase::paused};
  if (!state.closed) {
    status.time_left = time_for_trials(state, left - 1);
    status.deadline = state.deadline;
    status.fits = !state.deadline || state.conclusion ||
                  std::max(state.latest, state.spec.not_before.value_or(state.latest)) + *status.time_left <=
                      *state.deadline;
  }
  return status;
}

std::string status_text(const RunStatus& status) {
  std::string text = fmt::format("run {} ({}): {}, boot {} of {}", status.run, status.name, status.state,
                                 status.boots, status.boots_expected);
  // A plan that does not fit ends at its deadline, which is shown below.
  if (status.time_left && status.fits) {
    text += fmt::format(", about {} left", format_duration(*status.time_left));
  }
  text += fmt::format("\n  {}\n", status.activity);
  if (status.deadline) {
    text += fmt::format("  home by {}{}\n", format_time(*status.deadline),
                        status.fits ? "" : "; the plan cannot fit, and will stop early");
  }
  if (!status.failures.empty() && status.failures.back() != status.activity) {
    text += fmt::format("  {}; the latest: {}\n", counted(status.failures.size(), "failure"),
                        status.failures.back());
  }
  if (!status.waiting.empty()) {
    text += fmt::format("  waiting behind it: run {}\n", fmt::join(status.waiting, ", "));
  }
  return text;
}

std::string progress_line(const RunStatus& status, std::size_t width) {
  constexpr int bar = 20;
  const int filled = status.time_left ? bar * status.boots / std::max(1, status.boots_expected) : bar;
  const std::string line = fmt::format(
      "[{:.<{}}] boot {} of {}, {}: {}", std::string(filled, '#'), bar, status.boots, status.boots_expected,
      status.time_left ? "about " + format_duration(*status.time_left) + " left" : status.state,
      join(split(status.activity), " "));
  return printable(line.substr(0, width));
}

std::string status_json(const std::optional<RunStatus>& status) {
  nlohmann::ordered_json document{{"format", 1}, {"run", nullptr}, {"state", nullptr}};
  if (status) {
    document.update({{"run", status->run},
                     {"name", status->name},
                     {"state", status->state},
                     {"activity", status->activity},
                     {"boots", status->boots},
                     {"boots_expected", status->boots_expected},
                     {"seconds_left", nullptr},
                     {"fits_deadline", status->fits},
                     {"waiting", status->waiting},
                     {"failures", status->failures}});
    if (status->time_left) {
      document["seconds_left"] = std::lround(to_seconds(*status->time_left));
    }
  }
  return document.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace) + "\n";
}

std::optional<std::string> narration(const State& state, const Event& event) {
  if (const auto* const verified = std::get_if<event::Verified>(&event);
      verified != nullptr && state.boot.trial) {
    return fmt::format("boot {} of {}: {} verified, PTI {}", state.reboots,
                       run_status(state, {}).boots_expected, config_name(state, *state.boot.trial),
                       !verified->pti   ? "unknown"
                       : *verified->pti ? "on"
                                        : "off");
  }
  if (const auto* const warned = std::get_if<event::Warned>(&event)) {
    return "warning: " + warned->text;
  }
  if (std::holds_alternative<event::BenchmarkBegan>(event) || std::holds_alternative<event::Armed>(event) ||
      std::holds_alternative<event::BuildBegan>(event)) {
    return activity_of(state);
  }
  if (std::holds_alternative<event::Closed>(event)) {
    return fmt::format("run {} {} after {}. Its report: bootsift report {}", state.id,
                       state.phase == Phase::done ? "is done" : phase_name(state.phase),
                       counted(state.reboots, "boot"), state.id);
  }
  return std::nullopt;
}

std::string login_notice(const State& state) {
  const std::string run = fmt::format("bootsift: run {} ({})", state.id, state.spec.name);
  if (state.closed) {
    return fmt::format("{} is over: {}. Its report is ready: bootsift report {}\n", run,
                       phase_name(state.phase), state.id);
  }
  if (state.phase == Phase::paused) {
    return run + " is paused. To carry on: sudo bootsift continue\n";
  }
  return run +
         " is going. The machine will reboot without asking, and work here disturbs it.\n"
         "To look: bootsift status. To stop: sudo bootsift pause\n";
}

}  // namespace bootsift

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/run_access.hpp"
#include "core/base/error.hpp"
#include "machine/loaders/kernels.hpp"
#include "machine/plan/bisection_plan.hpp"
#include "machine/probes/facts.hpp"
#include "report/analysis/answer.hpp"
#include "report/analysis/masking.hpp"
#include "report/analysis/wording.hpp"
#include "report/progress/from_run.hpp"

namespace bootsift {
namespace {

constexpr std::string_view first_plan =
    R"(# `sudo bootsift check` shows what this plan would do, and `bootsift try` runs
# its benchmarks once, now. `sudo bootsift start` sets it going.

[matrix]
# Releases, globs, "running", "all", or paths to images. Installed here:
@KERNELS@kernels = ["running"]
@VARIED@

[[benchmark]]
use = "syscall"

[[benchmark]]
use = "pipe"

[[benchmark]]
use = "context-switch"

# Any command can be timed, or read with a regular expression:
# [[benchmark]]
# name = "mine"
# command = "./my-benchmark"
# metric = [{ name = "rate", regex = 'rate: ([0-9.]+)', unit = "ops/s", better = "higher" }]
)";

std::string what_to_vary(const Invocation& call) {
  if (call.has("mitigations")) {
    return "# The default, each active mitigation off by itself, and all of them off.\nmitigations = "
           "\"each\"";
  }
  const bool is_arm = read_architecture(call.machine) == "aarch64";
  return fmt::format("# Every kernel boots with each of these. The first is the baseline.\nflags = {}",
                     is_arm ? R"(["kpti=0", "kpti=1"])" : R"(["pti=off", "pti=on"])");
}

void write_first_plan(const Invocation& call, const fs::path& file) {
  std::string kernels;
  for (const auto& release : installed_releases(call.machine)) {
    kernels += fmt::format("#   {}\n", replace_all(printable(release), "\n", " "));
  }
  write_file(file, fill_template(first_plan, {{"KERNELS", kernels}, {"VARIED", what_to_vary(call)}}));
}

void write_bisection_plan(const Invocation& call, const fs::path& file) {
  const int run = run_named(call.machine, call.option("bisect")).value();
  const State state = existing_runs(call.machine).load(run);
  if (state.spec.bisect) {
    throw InputError("run {} is a bisection already. Give a matrix run from `bootsift runs`.", run);
  }
  const ReportInput input = without_secrets(report_input(state));
  const Analysis analysis = analyse(input);
  const auto regression = largest_regression(analysis);
  if (!regression) {
    throw Error(
        "run {0} shows nothing to be worse, so there is nothing to bisect. See `bootsift report {0}`.", run);
  }
  const auto [pair, index] = *regression;
  const Metric& metric = input.results.metrics.at(index);
  const auto& configs = state.evidence.configs;
  const BisectionDraft draft =
      draft_bisection(configs.at(pair.reference), configs.at(pair.config), installed_releases(call.machine));
  const fs::path directory = run_directory(call.machine, run);
  const std::string what =
      replace_all(printable(fmt::format("{} is worse: {}", analysis.labels[index],
                                        pair_subject(input.results, analysis.names, pair))),
                  "\n", " ");
  const std::string plan = bisection_plan(read_file(directory / "plan.toml"), state.spec.name + "-bisect",
                                          metric.benchmark + "." + metric.name, draft, directory / "inputs");
  // The run's plan is private, since its commands may hold passwords.
  write_file(
      file,
      fmt::format("# In run {}, {}.\n# Paths are as in that run's plan, so keep this file beside it.\n{}",
                  run, what, plan),
      0600);
  say(fmt::format("in run {}, {}", run, what));
  if (draft.over == Over::commits && !draft.build) {
    say(fmt::format("this builds upstream's {} to {}. Set `repo` to your clone of the kernel", draft.good,
                    draft.bad.at(0)));
  }
}

Exit write_plan(const Invocation& call) {
  if (call.has("bisect") && call.has("mitigations")) {
    throw InputError("--bisect and --mitigations write different plans. Give one of them.");
  }
  const char* const default_name = call.has("bisect") ? "bisect.toml" : "plan.toml";
  const fs::path file = call.operands.empty() ? default_name : call.operands[0];
  if (is_present(file)) {
    throw Error("{} already exists. Give another name: bootsift init FILE", file.string());
  }
  if (call.has("bisect")) {
    write_bisection_plan(call, file);
  } else {
    write_first_plan(call, file);
  }
  say(fmt::format("wrote {0}. Next: sudo bootsift check {0}", file.string()));
  return Exit::done;
}

}  // namespace

CommandSpec init_command() {
  return {"init",
          "[FILE]",
          "write a first plan for this machine",
          {{"mitigations", "", "one that measures what each mitigation costs"},
           {"bisect", "RUN", "one that bisects this run's largest regression"}},
          write_plan};
}

}  // namespace bootsift

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "core/base/error.hpp"
#include "machine/loaders/kernels.hpp"
#include "machine/probes/facts.hpp"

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

Exit write_first_plan(const Invocation& call) {
  const fs::path file = call.operands.empty() ? "plan.toml" : call.operands[0];
  if (is_present(file)) {
    throw Error("{} already exists. Give another name: bootsift init FILE", file.string());
  }
  std::string kernels;
  for (const auto& kernel : installed_kernels(call.machine, readable_entries(call.machine))) {
    kernels += fmt::format("#   {}\n", replace_all(printable(kernel.release), "\n", " "));
  }
  write_file(file, fill_template(first_plan, {{"KERNELS", kernels}, {"VARIED", what_to_vary(call)}}));
  say(fmt::format("wrote {0}. Next: sudo bootsift check {0}", file.string()));
  return Exit::done;
}

}  // namespace

CommandSpec init_command() {
  return {"init",
          "[FILE]",
          "write a first plan for this machine",
          {{"mitigations", "", "one that measures what each mitigation costs"}},
          write_first_plan};
}

}  // namespace bootsift

#include <algorithm>

#include "cli/console.hpp"
#include "cli/run_access.hpp"
#include "core/base/error.hpp"
#include "machine/adopt/transaction.hpp"
#include "run/queue/rescue.hpp"

namespace bootsift {
namespace {

/// The lines of one text that the other lacks.
std::string lines_only_in(const std::optional<std::string>& text, const std::optional<std::string>& other,
                          char mark) {
  const Strings others = split(other.value_or(""), "\n");
  std::string shown;
  for (const auto& line : split(text.value_or(""), "\n")) {
    // grubenv is padded with hashes.
    if (!is_one_of(line, others) && line.find_first_not_of('#') != std::string::npos) {
      shown += fmt::format("  {} {}\n", mark, trim(line));
    }
  }
  return shown;
}

void show_and_confirm(const Invocation& call, const Adoption& adoption) {
  for (const auto& [file, before, after] : adoption.changes) {
    print(file.string() + "\n" + lines_only_in(before, after, '-') + lines_only_in(after, before, '+'));
  }
  if (!adoption.generated.empty()) {
    print(fmt::format("then: {}{}\n", join(grub_generator(call.machine, adoption.generated), " "),
                      call.machine.is_real() ? "" : "  (not under --root: run it on that machine)"));
  }
  if (!call.has("yes") && !confirm("Make this change?")) {
    throw Error("nothing was changed.");
  }
}

const Config& measured_config(const State& state, const std::string& name) {
  const auto& configs = state.evidence.configs;
  const auto config = std::ranges::find(configs, name, &Config::name);
  if (config == configs.end()) {
    const Strings names = names_of(configs);
    throw unknown_config(name, names);
  }
  const ConfigProgress& progress = state.evidence.progress.at(config - configs.begin());
  if (progress.retired ||
      std::ranges::none_of(progress.benchmarks, [](const Attempts& tried) { return tried.fruitful > 0; })) {
    throw Error(
        "run {} did not boot and measure '{}', so it may not work as the default. Adopt one that it did.",
        state.id, name);
  }
  return *config;
}

void adopt(const Invocation& call, const Store& store) {
  const Machine& machine = call.machine;
  const State state = store.load(run_named(machine, call.option("run")).value_or(store.runs().back()));
  const Config& config = measured_config(state, call.operands[0]);
  const AdoptionTransaction transaction(machine, {.kernel = config.kernel,
                                                  .flags = config.flags,
                                                  .home_line = state.spec.home.line,
                                                  .recipe = state.spec.recipe,
                                                  .method = state.spec.method});
  if (!store.load_plan(state).setups.empty()) {
    warn("only the kernel and its flags are adopted, and no config's `setup` command");
  }
  if (!config.sysctls.empty()) {
    warn(fmt::format("its sysctls are not adopted. Put them in /etc/sysctl.d: {}", sysctls_text(config)));
  }
  if (transaction.is_default_already()) {
    say(fmt::format("'{}' is the default already", config.name));
    return;
  }
  if (transaction.is_image_replaced()) {
    warn(fmt::format("{} has been replaced since it was measured", config.kernel.image));
  }
  show_and_confirm(call, transaction.planned());
  transaction.commit();
  say(fmt::format("'{}' is the default from the next boot. `bootsift adopt --undo` takes that back.",
                  config.name));
}

void undo_adoption(const Invocation& call) {
  const Adoption reversal = plan_undo(call.machine);
  show_and_confirm(call, reversal);
  commit_undo(call.machine, reversal);
  say("the earlier default is back from the next boot");
}

Exit adopt_or_undo(const Invocation& call) {
  if (call.has("undo") != call.operands.empty()) {
    throw InputError("give either a config's name from the report, in quotes, or --undo.");
  }
  require_root(call.machine);
  if (!call.has("undo")) {
    existing_runs(call.machine);
  }
  const auto store = Store::open(call.machine);
  const auto lock = store ? Lock::take(lock_file(call.machine)) : std::nullopt;
  if (store && (!lock || !store->queue().empty())) {
    throw Error("a run is not over, and its home must not move. Wait for it, or run `bootsift abort`.");
  }
  if (is_in_trial(call.machine)) {
    throw Error("this boot is a trial. Reboot to go home first.");
  }
  if (call.has("undo")) {
    undo_adoption(call);
  } else {
    adopt(call, store.value());
  }
  return Exit::done;
}

}  // namespace

CommandSpec adopt_command() {
  return {"adopt",
          "[CONFIG]",
          "make a measured config the permanent default",
          {{"undo", "", "take back the last adopt"},
           {"run", "RUN", "the config's run; the newest by default"},
           {"yes", "", "do not ask first"}},
          adopt_or_undo};
}

}  // namespace bootsift

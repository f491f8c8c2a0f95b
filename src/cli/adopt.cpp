#include <algorithm>

#include "cli/console.hpp"
#include "cli/run_access.hpp"
#include "core/base/error.hpp"
#include "machine/adopt/adoption_log.hpp"
#include "machine/loaders/detect.hpp"
#include "machine/loaders/image_file.hpp"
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
  const Method method = is_among(state.spec.method, {Method::grub, Method::bls, Method::systemd_boot})
                            ? state.spec.method
                            : detect_loader(machine).method;
  const Words old_line = default_entry(machine, method).options;
  const FlagEdit edit = edit_for(state.spec.home.line, state.spec.recipe, config.flags, old_line);
  Adoption adoption = plan_adoption(machine, method, config.kernel, edit);
  std::ranges::copy_if(config.flags, std::back_inserter(adoption.new_flags),
                       [&](const auto& flag) { return !is_one_of(flag, old_line); });
  if (!store.load_plan(state).setups.empty()) {
    warn("only the kernel and its flags are adopted, and no config's `setup` command");
  }
  const auto shortfall = [&] { return adoption_shortfall(machine, method, config.kernel, edit); };
  if (adoption.changes.empty() && !shortfall()) {
    say(fmt::format("'{}' is the default already", config.name));
    return;
  }
  if (fingerprint_of(config.kernel.image) != config.kernel.fingerprint) {
    warn(fmt::format("{} has been replaced since it was measured", config.kernel.image));
  }
  show_and_confirm(call, adoption);
  const AdoptionLog log(machine);
  const int earlier = log.count();
  try {
    log.carry_out(adoption);
    if (const auto fault = machine.is_real() || adoption.generated.empty() ? shortfall() : std::nullopt) {
      throw Error(
          "after this change the default entry {}. Something else decides that, such as tuned or an entry "
          "that was edited by hand; change it there.",
          *fault);
    }
  } catch (const Error& error) {
    if (log.count() > earlier) {
      log.take_back(log.reversal().value());
    }
    throw Error("{}\nThe files are as they were.", error.what());
  }
  say(fmt::format("'{}' is the default from the next boot. `bootsift adopt --undo` takes that back.",
                  config.name));
}

void undo_adoption(const Invocation& call) {
  const AdoptionLog log(call.machine);
  const auto reversal = log.reversal();
  if (!reversal) {
    throw Error("nothing has been adopted, so there is nothing to undo.");
  }
  show_and_confirm(call, *reversal);
  log.take_back(*reversal);
  const MenuEntry entry = default_entry(call.machine);
  for (const auto& flag : reversal->new_flags) {
    if (!entry.file.empty() && is_one_of(flag, entry.options)) {
      throw Error(
          "the files are as they were, but a kernel that was installed since has taken over '{}'. Remove it "
          "from {}.",
          flag, call.machine.name_of(entry.file).string());
    }
  }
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
  call.has("undo") ? undo_adoption(call) : adopt(call, store.value());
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

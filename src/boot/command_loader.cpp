#include "boot/command_loader.hpp"

#include "plan/shell.hpp"
#include "system/error.hpp"

namespace bootsift {
namespace {

class CommandLoader : public Loader {
 public:
  CommandLoader(BootSettings settings, Origin origin)
      : settings_(std::move(settings)), origin_(std::move(origin)) {}

  [[nodiscard]] std::string name() const override { return "command"; }
  [[nodiscard]] std::vector<MenuEntry> entries() const override { return {}; }

  void inspect(Findings& findings) const override {
    findings.notes.emplace_back(
        "The machine comes home only if the plan's `arm` command lasts for one boot.");
  }

  void inspect(const BootRequest& request, Findings& findings) const override {
    inspect_length(request, 0, findings);
  }

  void arm(const BootRequest& request) override {
    const Kernel& kernel = request.kernel;
    run_checked(
        command_for(settings_.arm, {{"BOOTSIFT_KERNEL", kernel.image},
                                    {"BOOTSIFT_INITRD", kernel.initrds.empty() ? "" : kernel.initrds.back()},
                                    {"BOOTSIFT_INITRDS", join(kernel.initrds, "\n")},
                                    {"BOOTSIFT_RELEASE", kernel.release},
                                    {"BOOTSIFT_CMDLINE", format_words(request.line)}}),
        "the plan's `arm` command");
    if (!settings_.armed.empty() && !is_armed()) {
      throw Error(
          "the plan's `arm` command succeeded, but `armed` says that nothing is armed. Try both by hand.");
    }
  }

  void disarm() override { run_checked(command_for(settings_.disarm), "the plan's `disarm` command"); }

  [[nodiscard]] bool is_armed() const override {
    return !settings_.armed.empty() && run(command_for(settings_.armed)).succeeded();
  }

 private:
  [[nodiscard]] Command command_for(const std::string& script, const Variables& variables = {}) const {
    Command command = plan_command(origin_, script, variables, 5min);
    command.uninterruptible = true;
    // Disarming must not depend on the plan's directory still being there.
    command.directory = is_present(command.directory) ? command.directory : "/";
    return command;
  }

  BootSettings settings_;
  Origin origin_;
};

}  // namespace

std::unique_ptr<Loader> make_command_loader(const BootSettings& settings, const Origin& origin) {
  return std::make_unique<CommandLoader>(settings, origin);
}

}  // namespace bootsift

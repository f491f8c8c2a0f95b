#include "machine/loaders/command_loader.hpp"

#include "core/base/error.hpp"
#include "machine/loaders/loader_checks.hpp"
#include "machine/plan/shell.hpp"

namespace bootsift {
namespace {

class CommandLoader : public Loader {
 public:
  CommandLoader(BootSettings settings, Origin origin)
      : settings_(std::move(settings)), origin_(std::move(origin)) {}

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
    run_checked(boot_command(origin_, settings_.arm,
                             {{"BOOTSIFT_KERNEL", kernel.image},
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

  void disarm() override {
    run_checked(boot_command(origin_, settings_.disarm), "the plan's `disarm` command");
  }

  [[nodiscard]] bool is_armed() const override {
    if (!can_read_back()) {
      return false;
    }
    const Outcome outcome = run(boot_command(origin_, settings_.armed));
    // From here up, the shell says that the command did not run to its own end.
    constexpr int first_shell_status = 126;
    if (outcome.end != Outcome::End::exited || outcome.code >= first_shell_status) {
      throw Error("the plan's `armed` command {}", outcome.describe());
    }
    return outcome.succeeded();
  }

  [[nodiscard]] bool can_read_back() const override { return !settings_.armed.empty(); }

 private:
  BootSettings settings_;
  Origin origin_;
};

}  // namespace

std::unique_ptr<Loader> make_command_loader(const BootSettings& settings, const Origin& origin) {
  return std::make_unique<CommandLoader>(settings, origin);
}

}  // namespace bootsift

#include "machine/loaders/grub/grub_loader.hpp"

#include "core/base/error.hpp"
#include "machine/loaders/grub/grub_one_shot.hpp"
#include "machine/loaders/grub/grub_trial.hpp"
#include "machine/loaders/loader_checks.hpp"

namespace bootsift {
namespace {

class GrubLoader : public Loader {
 public:
  GrubLoader(const Machine& machine, BootSettings settings)
      : settings_(std::move(settings)), trial_(machine), one_shot_(machine, trial_.directory()) {}

  [[nodiscard]] std::vector<MenuEntry> entries() const override { return trial_.setup().entries; }

  void inspect(Findings& findings) const override {
    trial_.inspect(findings);
    one_shot_.inspect(trial_.setup(), findings);
    findings.survived.emplace_back("a kernel or initrd that is missing or does not load");
    if (settings_.method == Method::bls && !trial_.setup().uses_bls) {
      findings.refusals.push_back(fmt::format(
          R"({}/grub.cfg does not call blscfg. Set [boot] method = "grub".)", trial_.directory().string()));
    }
  }

  void inspect(const BootRequest& request, Findings& findings) const override {
    trial_.inspect(request, findings);
  }

  void arm(const BootRequest& request) override {
    trial_.read_again();
    require_fit(*this);
    one_shot_.clear();
    // Without the reboot, a file that does not load would leave the machine at the menu.
    trial_.write(request, {one_shot_.prepare(trial_.setup()), settings_.watchdog_start, "reboot"});
    one_shot_.set(trial_.setup());
    if (!is_armed()) {
      throw Error("the request for a trial was written, but is not there. Check the disk that holds {}.",
                  trial_.directory().string());
    }
  }

  void disarm() override {
    one_shot_.remove();
    trial_.remove();
  }

  [[nodiscard]] bool is_armed() const override {
    trial_.require_same_place();
    return one_shot_.is_set();
  }

 private:
  BootSettings settings_;
  GrubTrial trial_;
  GrubOneShot one_shot_;
};

}  // namespace

std::unique_ptr<Loader> make_grub_loader(const Machine& machine, const BootSettings& settings) {
  return std::make_unique<GrubLoader>(machine, settings);
}

}  // namespace bootsift

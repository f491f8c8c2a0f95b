#include "machine/loaders/grub/grub_default_loader.hpp"

#include "core/base/embedded.hpp"
#include "machine/loaders/grub/grub_trial.hpp"
#include "machine/loaders/loader_checks.hpp"

namespace bootsift {
namespace {

class GrubDefaultLoader : public Loader {
 public:
  explicit GrubDefaultLoader(const Machine& machine) : trial_(machine) {}

  [[nodiscard]] std::vector<MenuEntry> entries() const override { return trial_.setup().entries; }

  void inspect(Findings& findings) const override {
    trial_.inspect(findings);
    findings.cautions.emplace_back(
        "grub-default makes each trial the machine's default until it has booted. A kernel that does not "
        "boot needs a person, to choose another entry in GRUB's menu");
  }

  void inspect(const BootRequest& request, Findings& findings) const override {
    trial_.inspect(request, findings);
  }

  void arm(const BootRequest& request) override {
    trial_.read_again();
    require_fit(*this);
    trial_.remove();
    // A reboot on failure would loop.
    trial_.write(request, {.block = grub_block(embedded_files().at("grub/always.cfg")),
                           .on_failure = "echo The trial did not load. Choose another entry."});
  }

  void arrive() override { disarm(); }
  void disarm() override { trial_.remove(); }

  [[nodiscard]] bool is_armed() const override {
    trial_.require_same_place();
    return trial_.has_block() && is_present(trial_.file("bootsift.cfg"));
  }

 private:
  GrubTrial trial_;
};

}  // namespace

std::unique_ptr<Loader> make_grub_default_loader(const Machine& machine) {
  return std::make_unique<GrubDefaultLoader>(machine);
}

}  // namespace bootsift

#include "machine/loaders/loader.hpp"

#include "core/base/error.hpp"
#include "machine/loaders/boot_next/boot_next_loader.hpp"
#include "machine/loaders/command_loader.hpp"
#include "machine/loaders/detect.hpp"
#include "machine/loaders/grub/grub_default_loader.hpp"
#include "machine/loaders/grub/grub_loader.hpp"
#include "machine/loaders/install_guard.hpp"
#include "machine/loaders/kexec_loader.hpp"
#include "machine/loaders/systemd_boot/systemd_boot_loader.hpp"
#include "machine/loaders/tryboot_loader.hpp"

namespace bootsift {
namespace {

std::unique_ptr<Loader> make_bare_loader(const Machine& machine, const BootSettings& settings,
                                         const Origin& origin) {
  switch (settings.method) {
    case Method::command:
      return make_command_loader(settings, origin);
    case Method::kexec:
      return make_kexec_loader(machine);
    case Method::systemd_boot:
      return make_systemd_boot_loader(machine);
    case Method::grub_default:
      return make_grub_default_loader(machine);
    case Method::efi:
      return make_boot_next_loader(machine);
    case Method::tryboot:
      return make_tryboot_loader(machine);
    case Method::automatic:
    case Method::grub:
    case Method::bls:
      break;
  }
  return make_grub_loader(machine, settings);
}

}  // namespace

Disarmed disarm_and_confirm(Loader& loader) {
  loader.disarm();
  if (loader.is_armed()) {
    throw Error(
        "disarming reported no fault, but the request for a trial is still there. Remove it by hand.");
  }
  return loader.can_read_back() ? Disarmed::read_back : Disarmed::by_command_alone;
}

std::unique_ptr<Loader> make_loader(const Machine& machine, BootSettings settings, const Origin& origin) {
  if (settings.method == Method::automatic) {
    settings.method = detect_loader(machine).method;
  }
  return with_install_guard(machine, make_bare_loader(machine, settings, origin));
}

}  // namespace bootsift

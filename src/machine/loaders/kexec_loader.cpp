#include "machine/loaders/kexec_loader.hpp"

#include "core/base/error.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/loaders/loader_checks.hpp"
#include "machine/system/process.hpp"

namespace bootsift {
namespace {

/// Holds kexec's arguments, one a line. Like the loaded kernel, it is gone after any reboot.
constexpr const char* kexec_request = "/run/bootsift/kexec";

bool is_kernel_loaded(const Machine& machine) { return machine.fact("/sys/kernel/kexec_loaded") == "1"; }

class KexecLoader : public Loader {
 public:
  explicit KexecLoader(const Machine& machine) : machine_(machine) {}

  [[nodiscard]] std::vector<MenuEntry> entries() const override { return {}; }

  void inspect(Findings& findings) const override {
    findings.warnings.emplace_back(
        "trials are started with kexec, which skips the firmware. Devices and microcode keep their state "
        "from the boot before, so the numbers may differ from those after a full reboot");
    findings.survived.emplace_back("a kernel or initrd that is missing or does not load");
    inspect_way_home(findings);
    if (machine_.is_real() && !find_program("kexec")) {
      findings.refusals.emplace_back("there is no kexec program. Install the package kexec-tools.");
    }
    if (machine_.is_real() && !machine_.has("/sys/kernel/kexec_loaded")) {
      findings.refusals.emplace_back("this kernel was built without kexec. Use another [boot] method.");
    }
    if (machine_.fact("/proc/sys/kernel/kexec_load_disabled") == "1") {
      findings.refusals.emplace_back(
          "kernel.kexec_load_disabled is set. Take it out of /etc/sysctl.d and reboot, or use another [boot] "
          "method.");
    }
    if (machine_.is_real() && !machine_.runs_systemd()) {
      findings.cautions.emplace_back(
          "without systemd, each trial starts with `kexec -e`, which stops no service and unmounts nothing. "
          "For a clean shutdown, give [boot] reboot a command that makes one");
    }
    if (has_secure_boot(machine_)) {
      findings.notes.emplace_back("Under Secure Boot, kexec takes only signed kernels.");
    }
  }

  void inspect(const BootRequest& request, Findings& findings) const override {
    refuse_unified_image(request.kernel, findings);
    inspect_length(request, 0, findings);
  }

  void arm(const BootRequest& request) override {
    disarm();
    // -a tries the newer system call first, which is the only one that lockdown allows.
    Strings arguments{"kexec", "-a", "-l", request.kernel.image,
                      "--command-line=" + format_words(request.line)};
    if (!request.kernel.initrds.empty()) {
      arguments.push_back("--initrd=" + one_initrd(request.kernel.initrds));
    }
    if (machine_.is_real()) {
      run_checked(tool(arguments), "`kexec -l`");
      remove_file(joined_initrd());
    }
    write_file(machine_.path(kexec_request), join(arguments, "\n") + "\n", 0600);
    if (!is_armed()) {
      throw Error("`kexec -l` succeeded, but no kernel is loaded. Try it by hand.");
    }
  }

  void disarm() override {
    if (machine_.has(kexec_request)) {
      unload_kexec(machine_);
    }
    remove_file(machine_.path(kexec_request));
    remove_file(joined_initrd());
  }

  [[nodiscard]] bool is_armed() const override { return holds_kexec_trial(machine_); }

 private:
  /// Every reset, and the last boot, goes through the machine's own loader.
  void inspect_way_home(Findings& findings) const {
    try {
      Findings own;
      make_loader(machine_, {}, {})->inspect(own);
      findings.waits_for_person.insert(findings.waits_for_person.end(), own.waits_for_person.begin(),
                                       own.waits_for_person.end());
    } catch (const Error&) {
      findings.notes.emplace_back(
          "The boot loader is not known, so check that a reset boots this system by itself.");
    }
  }

  [[nodiscard]] fs::path joined_initrd() const { return machine_.state_directory() / "kexec-initrd"; }

  /// kexec takes one file. The kernel unpacks archives that follow one another, each on a 4-byte boundary.
  [[nodiscard]] std::string one_initrd(const Strings& initrds) const {
    if (initrds.size() == 1) {
      return initrds.front();
    }
    std::string bytes;
    for (const auto& initrd : initrds) {
      bytes.resize((bytes.size() + 3) / 4 * 4);
      bytes += read_file(initrd, largest_boot_file);
    }
    write_file(joined_initrd(), bytes, 0600);
    return joined_initrd().string();
  }

  Machine machine_;
};

}  // namespace

std::unique_ptr<Loader> make_kexec_loader(const Machine& machine) {
  return std::make_unique<KexecLoader>(machine);
}

bool holds_kexec_trial(const Machine& machine) {
  return machine.has(kexec_request) && (!machine.is_real() || is_kernel_loaded(machine));
}

void unload_kexec(const Machine& machine) {
  if (machine.is_real() && is_kernel_loaded(machine)) {
    run_checked(tool({"kexec", "-a", "-u"}), "`kexec -u`");
  }
}

}  // namespace bootsift

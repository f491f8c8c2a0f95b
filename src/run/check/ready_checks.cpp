#include "run/check/ready_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "machine/kbuild/kept_kernels.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/system/mounts.hpp"
#include "machine/system/stamps.hpp"
#include "run/check/hazards.hpp"
#include "run/check/plan_checks.hpp"

namespace bootsift {
namespace {

/// Each once, and without those to build.
std::vector<Kernel> kernels_in_run(const RunSpec& spec) {
  std::vector<Kernel> kernels;
  const auto add = [&](const Kernel& kernel) {
    if (std::ranges::none_of(kernels, [&](const Kernel& seen) { return seen.is_same_as(kernel); })) {
      kernels.push_back(kernel);
    }
  };
  for (const auto& config : spec.configs) {
    if (!config.build) {
      add(config.kernel);
    }
  }
  if (spec.bisect) {
    std::ranges::for_each(spec.bisect->candidates.kernels, add);
  }
  return kernels;
}

Strings releases_at_home(const std::vector<Kernel>& installed, const Home& home) {
  Strings releases{home.release};
  std::ranges::transform(installed, std::back_inserter(releases), &Kernel::release);
  return releases;
}

class ReadyInspector {
 public:
  ReadyInspector(const Machine& machine, const Plan& plan, ReadyKernels& ready, Proposal& proposal)
      : machine_(machine),
        plan_(plan),
        ready_(ready),
        spec_(proposal.spec),
        findings_(proposal.findings),
        owners_releases_(releases_at_home(ready.installed(), spec_.home)),
        kept_(machine, owners_releases_),
        kernels_(kernels_in_run(spec_)) {}

  void inspect() {
    std::vector<const KernelContents*> to_install;
    for (const auto& kernel : kernels_) {
      if (kernel.ready_made) {
        to_install.push_back(&ready_.contents_of(kernel));
        inspect_files(kernel.ready_made.value());
        inspect_release(kernel);
        inspect_own_modules(kernel);
        inspect_signature(kernel);
      } else {
        inspect_plain_image(kernel);
      }
    }
    if (to_install.empty()) {
      return;
    }
    findings_.files.emplace_back("/lib/modules/RELEASE/ for each ready-made kernel, until `bootsift clean`");
    if (plan_.boot.moves_default()) {
      refuse(
          "grub-default cannot come home from a kernel that does not boot, so it takes only installed ones. "
          "Set [boot] method = \"kexec\".");
    }
    inspect_initrds();
    inspect_room(to_install);
  }

 private:
  void refuse(const std::string& reason) { add_once(findings_.refusals, reason); }

  static std::string name_of(const Kernel& kernel) { return kernel.ready_made.value().paths.at(0); }

  void inspect_files(const ReadyMade& kernel) {
    for (const auto& path : kernel.paths) {
      require_lasting(machine_, path, "a kernel", findings_);
    }
    if (!kernel.modules.empty()) {
      require_lasting(machine_, kernel.modules, "a directory of modules", findings_);
    }
  }

  void inspect_release(const Kernel& kernel) {
    if (is_one_of(kernel.release, owners_releases_)) {
      refuse(
          fmt::format("{0} is {1}, as is {2}, and both would need /lib/modules/{1}. If it is that kernel, "
                      "write \"{1}\" in "
                      "its place. If not, build it with a LOCALVERSION of its own, or uninstall the other.",
                      name_of(kernel), kernel.release,
                      kernel.release == spec_.home.release ? "the running kernel" : "an installed kernel"));
    } else if (kept_.has_owners_modules(kernel.release)) {
      refuse(fmt::format(
          "{0} is {1}, and /lib/modules/{1} holds files that bootsift did not put there. Move that directory "
          "away, or build the kernel with a LOCALVERSION of its own.",
          name_of(kernel), kernel.release));
    }
  }

  void inspect_own_modules(const Kernel& kernel) {
    const KernelContents& contents = ready_.contents_of(kernel);
    // Ubuntu's package with the image has no kconfig: that comes with the modules.
    if (contents.modules.empty() && contents.is_modular.value_or(!contents.version.empty())) {
      refuse(fmt::format(
          "{} has the image of {} and none of its modules. List it with their package, as in kernel = "
          "[\"linux-image.deb\", \"linux-modules.deb\"].",
          name_of(kernel), kernel.release));
    }
    std::string known;
    for (const auto& module : contents.modules) {
      known += "/" + module + ".ko\n";
    }
    inspect_modules_among(machine_, kernel.release, known, findings_);
  }

  void inspect_signature(const Kernel& kernel) {
    if (!has_secure_boot(machine_) || !plan_.build.post.empty()) {
      return;
    }
    if (ready_.contents_of(kernel).is_signed == false) {
      refuse(fmt::format(
          "Secure Boot is on, and would reject the unsigned kernel in {}. Sign \"$BOOTSIFT_KERNEL\" with an "
          "enrolled key in [build] post, or turn Secure Boot off.",
          name_of(kernel)));
    } else {
      add_once(findings_.cautions,
               "Secure Boot is on, so a ready-made kernel boots only if an enrolled key has signed it");
    }
  }

  /// The images whose modules are in /lib/modules/RELEASE, or will be.
  [[nodiscard]] std::vector<fs::path> images_with_modules(const std::string& release) const {
    std::vector<fs::path> images;
    const fs::path modules = machine_.path("/lib/modules/" + release);
    if (!is_present(modules / "modules.dep") && !is_present(modules / "kernel")) {
      return images;
    }
    for (const auto& kernel : ready_.installed()) {
      if (kernel.release == release) {
        images.emplace_back(kernel.image);
      }
    }
    for (const auto& directory : kept_.directories()) {
      if (read_fact(directory / "release") == release && !kept_.has_owners_modules(release)) {
        images.push_back(directory / "vmlinuz");
      }
    }
    return images;
  }

  void inspect_plain_image(const Kernel& kernel) {
    const auto is_unpacked_namesake = [&](const Kernel& other) {
      return other.ready_made && other.release == kernel.release;
    };
    if (kernel.release.empty() || std::ranges::count(ready_.installed(), kernel.image, &Kernel::image) > 0) {
      return;
    }
    if (const auto other = std::ranges::find_if(kernels_, is_unpacked_namesake); other != kernels_.end()) {
      refuse(fmt::format(
          "{} is {}, and would boot with the modules of {}. Give it its own, with modules = \"DIR\".",
          kernel.image, kernel.release, name_of(*other)));
    }
    const auto images = images_with_modules(kernel.release);
    // Only root may read the images of some distributions, and `start` looks again.
    const auto may_be_it = [&](const fs::path& image) {
      return !is_readable(image) || stamp_of(image).digest == stamp_of(kernel.image).digest;
    };
    if (!images.empty() && !ready_.owns_installed_modules(kernel) &&
        std::ranges::none_of(images, may_be_it)) {
      refuse(fmt::format(
          "{0} is {1}, but is not {2}, and would boot with that kernel's modules. Build it with a "
          "LOCALVERSION of its own or, if they really are its modules, add modules = \"/lib/modules/{1}\".",
          kernel.image, kernel.release, machine_.name_of(images[0]).string()));
    }
  }

  void inspect_initrds() {
    for (const auto& row : plan_.rows) {
      if (row.initrds && !row.choice.build && ready_.find(row.choice.kernel).at(0).ready_made) {
        refuse(fmt::format(
            "{}: a ready-made kernel gets an initrd that is made from its modules, so remove 'initrd'. To do "
            "without one, set [build] initrd = false; for your own, write \"$BOOTSIFT_OUT/initrd\" in "
            "[build] "
            "post.",
            row.choice.kernel.where));
      }
    }
  }

  /// A bisection installs its ends and a few between them, so the largest are counted.
  void inspect_room(std::vector<const KernelContents*> kernels) {
    std::ranges::sort(kernels, std::greater(), &KernelContents::module_bytes);
    if (spec_.bisect) {
      const auto steps = static_cast<std::size_t>(std::bit_width(spec_.bisect->candidates.labels.size()));
      kernels.resize(std::min(kernels.size(), steps + 2));
    }
    std::uint64_t modules = 0;
    std::uint64_t kept = 0;
    std::uint64_t unpacked = 0;
    std::uint64_t staged = 0;
    for (const auto* const kernel : kernels) {
      const std::uint64_t initrd = plan_.build.initrd ? 16 * mebibyte + kernel->module_bytes / 10 : 0;
      modules += kernel->module_bytes;
      kept += kernel->image_bytes + initrd;
      unpacked = std::max(unpacked, kernel->unpacked_bytes);
      staged = std::max(staged, kernel->image_bytes + initrd);
    }
    const fs::path state = machine_.state_directory();
    const fs::path libraries = machine_.path("/lib/modules");
    require_room(libraries, modules);
    require_room(state, kept + unpacked + (on_same_mount(machine_, state, libraries) ? modules : 0));
    if (is_among(spec_.method, {Method::grub, Method::bls})) {
      require_room(machine_.path("/boot"), staged);
    }
  }

  void require_room(const fs::path& directory, std::uint64_t bytes) {
    if (const std::uint64_t space = free_space(directory); space < bytes) {
      refuse(fmt::format(
          "{} has {} MiB free, and the ready-made kernels need about {} MiB there. Free some, as with "
          "`bootsift clean`, or name fewer or smaller kernels.",
          machine_.name_of(directory).string(), space / mebibyte, bytes / mebibyte + 1));
    }
  }

  const Machine& machine_;
  const Plan& plan_;
  ReadyKernels& ready_;
  const RunSpec& spec_;
  Findings& findings_;
  Strings owners_releases_;
  KeptKernels kept_;
  std::vector<Kernel> kernels_;
};

}  // namespace

void inspect_ready_kernels(const Machine& machine, const Plan& plan, ReadyKernels& ready,
                           Proposal& proposal) {
  ReadyInspector(machine, plan, ready, proposal).inspect();
}

}  // namespace bootsift

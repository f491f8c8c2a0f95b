#include "machine/kbuild/installer.hpp"

#include <ranges>

#include "core/base/shell_words.hpp"
#include "machine/kbuild/disk_watch.hpp"
#include "machine/kbuild/kept_kernels.hpp"
#include "machine/plan/shell.hpp"
#include "machine/system/mounts.hpp"
#include "machine/system/stamps.hpp"
#include "machine/system/tree.hpp"

namespace bootsift {
namespace {

/// The script that makes "$BOOTSIFT_OUT/initrd" with the distribution's own tool, if there is one.
std::optional<std::string> initrd_script() {
  for (const auto& [program, arguments] :
       {std::pair{"mkinitramfs", R"(-o "$BOOTSIFT_OUT/initrd" "$BOOTSIFT_RELEASE")"},
        {"dracut", R"(--force "$BOOTSIFT_OUT/initrd" "$BOOTSIFT_RELEASE")"},
        {"mkinitcpio", R"(-k "$BOOTSIFT_RELEASE" -g "$BOOTSIFT_OUT/initrd")"}}) {
    if (const auto found = find_program(program)) {
      return fmt::format("PATH={} {} {}", single_quoted(system_search_path()), single_quoted(found->string()),
                         arguments);
    }
  }
  return std::nullopt;
}

/// `post` changes a kernel too, and so do the scripts that it plainly runs.
std::string post_as_it_stands(const StoredPlan& plan) {
  Variables variables = plan.build.env;
  variables.insert(plan.origin.env.begin(), plan.origin.env.end());
  variables["BOOTSIFT_PLAN_DIR"] = plan.origin.directory;
  std::string text = plan.build.post;
  for (const auto& program : programs_in(plan.build.post, variables)) {
    const fs::path file = find_program(program.word, variables.at("PATH")).value_or(program.word);
    if (file.is_absolute() && is_readable(file)) {
      text += stamp_of(file).digest;
    }
  }
  return text;
}

/// Each user's kernels are kept apart, since each may read their own.
std::string reader_suffix(Reader reader) { return reader ? fmt::format("\nfor {}", *reader) : ""; }

/// A build may leave its modules as `make modules_install` does, or without the upper directories.
fs::path modules_in(const fs::path& modules, const std::string& release) {
  for (const auto& nested : {modules / "lib/modules" / release, modules / release}) {
    if (is_present(nested)) {
      return nested;
    }
  }
  return modules;
}

/// arm64 builds Image.gz, which UEFI firmware cannot start. Every loader boots the plain Image.
void unpack_gzipped_image(const fs::path& image) {
  if (read_part(image, 0, 2) == "\x1f\x8b") {
    write_file(image, read_gzip_file(image));
  }
}

class Installer {
 public:
  Installer(const Machine& machine, const StoredPlan& plan, const BuildOrder& order)
      : machine_(machine),
        plan_(plan),
        order_(order),
        kept_(machine, order.installed),
        bench_(build_workshop(machine) / digest(plan.build.repo + reader_suffix(order.reader))),
        staging_(bench_ / "staging"),
        log_(order.log, order.limit) {
    make_private_directory(bench_, order.reader);
    make_private_directory(build_workshop(machine) / "ccache", std::nullopt);
    const auto& ready_made = order.config.kernel.ready_made;
    source_ = ready_made ? ready_made_source(plan, *ready_made, log_)
                         : compiled_source(machine, plan, order, bench_, log_);
  }

  InstalledKernel install() {
    const Kernel& last = order_.config.kernel;
    const std::string last_key = fs::path(last.image).parent_path().filename().string();
    return last.is_layout_spent && kept_.is_whole(last_key) ? next_layout(last_key) : whole_kernel();
  }

 private:
  std::string key() {
    return digest(source_->key() + '\n' + post_as_it_stands(plan_) + (wants_initrd() ? "+initrd" : "") +
                  reader_suffix(order_.reader));
  }

  static std::string localversion(const std::string& key) { return "-bootsift-" + key.substr(0, 10); }

  void empty_staging() const {
    remove_tree(staging_);
    make_private_directory(staging_, order_.reader);
  }

  [[nodiscard]] fs::path spare_layout(const std::string& key, const std::string& seed) const {
    return kept_.directory(key) / ("spare-" + seed);
  }

  void link_layout(const std::string& key, const std::string& seed) {
    empty_staging();
    source_->relink(staging_, read_fact(kept_.directory(key) / localversion_file).value_or(localversion(key)),
                    seed);
    if (!is_present(staging_ / "vmlinuz")) {
      throw BuildFault(BuildBlame::unknown, "the build must leave `vmlinuz` in $BOOTSIFT_OUT");
    }
    unpack_gzipped_image(staging_ / "vmlinuz");
    write_file(spare_layout(key, seed), read_file(staging_ / "vmlinuz", 2047 * mebibyte));
  }

  /// There is one tree of objects, and going back to an earlier kernel's can take long. Where that `took`
  /// long, later layouts are linked at once, for at most as long again.
  void link_ahead(const std::string& key, Duration took) {
    constexpr Duration worth_avoiding = 2min;
    const Stopwatch stopwatch;
    for (const auto& seed : order_.layouts | std::views::drop(1)) {
      if (took > worth_avoiding && stopwatch.elapsed() < took) {
        link_layout(key, seed);
      }
    }
  }

  InstalledKernel next_layout(const std::string& kept_key) {
    const std::string& seed = order_.layouts.at(0);
    const fs::path directory = kept_.directory(kept_key);
    const fs::path image = directory / ("vmlinuz-" + seed);
    if (!is_present(spare_layout(kept_key, seed))) {
      const Stopwatch stopwatch;
      if (key() != kept_key) {
        throw BuildFault(
            BuildBlame::mismatch,
            "the toolchain or `post` has changed since it was built, so it cannot be linked again");
      }
      link_layout(kept_key, seed);
      link_ahead(kept_key, stopwatch.elapsed());
    }
    rename_file(spare_layout(kept_key, seed), image);
    if (!plan_.build.post.empty()) {
      sign_layout(kept_key, image);
    }
    if (const fs::path spent = order_.config.kernel.image; spent.filename() != "vmlinuz") {
      remove_file(spent);
    }
    return {.directory = directory, .image = image, .layout = seed, .is_relink = true};
  }

  /// `post` may sign the image, so it runs for each. It may also build modules again.
  void sign_layout(const std::string& key, const fs::path& image) {
    empty_staging();
    rename_file(image, staging_ / "vmlinuz");
    const std::string release = trim(read_file(kept_.directory(key) / "release"));
    kept_.change_modules(key, order_.reader, [&] { run_here("running `post`", plan_.build.post, release); });
    write_file(image, read_file(staging_ / "vmlinuz", 2047 * mebibyte));
  }

  InstalledKernel whole_kernel() {
    const std::string key = this->key();
    InstalledKernel kernel{.directory = kept_.directory(key), .was_kept = kept_.is_whole(key)};
    if (!kernel.was_kept) {
      const Stopwatch stopwatch;
      empty_staging();
      source_->fill(staging_, localversion(key));
      finish();
      if (source_->has_layouts()) {
        write_file(staging_ / "layout", order_.layouts.front() + "\n");
      }
      kept_.keep(staging_, key);
      // Most points between a bisection's ends are booted only once or twice.
      if (source_->has_layouts() && order_.config.role != Role::search_point) {
        link_ahead(key, stopwatch.elapsed());
      }
    }
    kernel.image = kernel.directory / "vmlinuz";
    kernel.layout = read_fact(kernel.directory / "layout").value_or("");
    kernel.identity = source_->identity(kernel.directory);
    kernel.content = read_fact(kernel.directory / "content").value_or("");
    if (order_.good_kconfig) {
      kernel.differences = source_->kconfig_changes(*order_.good_kconfig, kernel.directory);
    }
    return kernel;
  }

  /// A distribution's tool describes this machine, which is not the one under `--root`.
  [[nodiscard]] bool wants_initrd() const {
    return plan_.build.initrd && machine_.is_real() && initrd_script();
  }

  [[nodiscard]] std::string release_built() const {
    std::string release = read_fact(staging_ / "release").value_or("");
    if (!is_present(staging_ / "vmlinuz") || split(release).size() != 1 || contains(release, "/") ||
        release.starts_with('.')) {
      throw BuildFault(BuildBlame::unknown,
                       "the build must leave `vmlinuz`, and `release` with what `uname -r` will say, in "
                       "$BOOTSIFT_OUT");
    }
    return release;
  }

  void finish() {
    const std::string release = release_built();
    write_file(staging_ / "content", digest_of_tree(staging_) + "\n");
    unpack_gzipped_image(staging_ / "vmlinuz");
    const bool has_modules = is_present(staging_ / "modules");
    if (has_modules) {
      kept_.install_modules(modules_in(staging_ / "modules", release), release, order_.reader);
      remove_tree(staging_ / "modules");
      index_modules(release);
    } else {
      kept_.clear_modules(release);
    }
    if (!plan_.build.post.empty()) {
      run_here("running `post`", plan_.build.post, release);
    }
    if (has_modules && wants_initrd() && !is_present(staging_ / "initrd")) {
      make_initrd(release);
    }
  }

  /// A package leaves this to its install script, and a builder may have no depmod.
  void index_modules(const std::string& release) {
    const fs::path modules = machine_.path("/lib/modules") / release;
    const bool is_kbuilds = order_.config.kernel.ready_made || is_present(modules / "modules.order");
    if (is_kbuilds && !is_present(modules / "modules.dep.bin") && find_program("depmod")) {
      const fs::path base = modules.parent_path().parent_path().parent_path();
      run_watching_disks(log_, "running depmod", tool({"depmod", "-b", base.string(), release}));
    }
  }

  void run_here(std::string_view what, const std::string& script, const std::string& release) {
    const Variables variables{{"BOOTSIFT_RELEASE", release},
                              {"BOOTSIFT_KERNEL", (staging_ / "vmlinuz").string()},
                              {"BOOTSIFT_OUT", staging_.string()},
                              {"BOOTSIFT_PLAN_DIR", plan_.origin.directory}};
    run_watching_disks(log_, what,
                       plan_command(source_->setting_for_post(), script, variables, no_time_limit));
  }

  void make_initrd(const std::string& release) {
    kept_.lend_kconfig(read_fact(staging_ / "config").value_or("CONFIG_RD_GZIP=y"), release);
    try {
      run_here("making the initrd", initrd_script().value(), release);
    } catch (...) {
      kept_.take_back_kconfigs();
      throw;
    }
    kept_.take_back_kconfigs();
  }

  const Machine& machine_;
  const StoredPlan& plan_;
  const BuildOrder& order_;
  KeptKernels kept_;
  /// One for each repository and user.
  fs::path bench_;
  /// Holds the kernel until it is whole, and can be kept.
  fs::path staging_;
  BuildLog log_;
  std::unique_ptr<KernelSource> source_;
};

}  // namespace

InstalledKernel install_kernel(const Machine& machine, const StoredPlan& plan, const BuildOrder& order) {
  constexpr std::uint64_t least_space = 16 * mebibyte;
  try {
    return Installer(machine, plan, order).install();
  } catch (const BuildFault& fault) {
    // A full disk says nothing of the commit.
    if (free_space(machine.state_directory()) < least_space) {
      throw Error("the disk is full, and {}. Free some space, and run `bootsift continue`.", fault.what());
    }
    throw;
  }
}

}  // namespace bootsift

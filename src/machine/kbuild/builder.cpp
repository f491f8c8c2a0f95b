#include "machine/kbuild/builder.hpp"

#include <algorithm>
#include <thread>

#include "machine/kbuild/kept_kernels.hpp"
#include "machine/kbuild/make.hpp"
#include "machine/kbuild/repository.hpp"

#include "core/kernel/kconfig.hpp"
#include "machine/system/mounts.hpp"
#include "machine/system/tree.hpp"

namespace bootsift {
namespace {

/// A kept kernel is known by [build] env alone, so a toolchain that is meant for benchmarks must not reach
/// it.
Variables build_environment(const Origin& origin) {
  Variables variables = origin.env;
  std::erase_if(variables, [](const auto& variable) {
    return is_one_of(variable.first, {"LLVM", "CROSS_COMPILE", "ARCH", "CC"});
  });
  return variables;
}

/// Each user's builds are kept apart, since each may read their own.
std::string reader_suffix(Reader reader) { return reader ? fmt::format("\nfor {}", *reader) : ""; }

class Builder {
 public:
  Builder(const Machine& machine, const StoredPlan& plan, const BuildOrder& order)
      : machine_(machine),
        settings_(plan.build),
        order_(order),
        kept_(machine, order.installed),
        bench_(build_workshop(machine) / digest(plan.build.repo + reader_suffix(order.reader))),
        shell_({(bench_ / "source").string(), build_environment(plan.origin)}, order.log, order.limit) {
    shell_.variables = settings_.env;
    shell_.variables.insert({{"BOOTSIFT_COMMIT", order.spec.commit},
                             {"BOOTSIFT_KCONFIG", has_kconfig() ? kconfig().string() : ""},
                             {"BOOTSIFT_OUT", output().string()},
                             {"BOOTSIFT_OBJECTS", (bench_ / "objects").string()},
                             {"BOOTSIFT_PLAN_DIR", plan.origin.directory},
                             {"BOOTSIFT_CLEAN", order.from_scratch ? "1" : ""},
                             {"BOOTSIFT_JOBS", std::to_string(settings_.jobs.value_or(
                                                   std::max(1U, std::thread::hardware_concurrency())))},
                             {"CCACHE_DIR", ccache().string()}});
    if (order.from_scratch) {
      shell_.variables["CCACHE_DISABLE"] = "1";
    }
    if (!settings_.env.contains("LLVM") && find_program("ccache", plan.origin.env.at("PATH"))) {
      shell_.variables.try_emplace("BOOTSIFT_CC",
                                   "ccache " + Variables(settings_.env)["CROSS_COMPILE"] + "gcc");
    }
  }

  Build build() {
    prepare_source();
    configure();
    const std::string key =
        digest(identity(has_kconfig() ? kconfig() : "") + '\n' + settings_.command + '\n' + settings_.post +
               (wants_initrd() ? "+initrd" : "") + reader_suffix(order_.reader) +
               (settings_.command.empty() ? "" : shell_.variables["BOOTSIFT_PLAN_DIR"]));
    const fs::path directory = kept_.directory(key);
    const bool was_kept = is_present(directory / "vmlinuz");
    if (!was_kept) {
      shell_.variables["BOOTSIFT_LOCALVERSION"] = "-bootsift-" + key.substr(0, 10);
      compile();
      finish();
      kept_.keep(output(), key);
    }
    return {directory, identity(is_present(directory / "config") ? directory / "config" : ""), was_kept};
  }

 private:
  [[nodiscard]] bool has_kconfig() const {
    return !order_.spec.kconfig.empty() || !order_.spec.options.empty();
  }
  [[nodiscard]] fs::path kconfig() const { return bench_ / "kconfig"; }
  [[nodiscard]] fs::path ccache() const { return build_workshop(machine_) / "ccache"; }
  [[nodiscard]] fs::path output() const { return bench_ / "output"; }

  /// A distribution's tool describes this machine, which is not the one under `--root`.
  [[nodiscard]] bool wants_initrd() const {
    return settings_.initrd && machine_.is_real() && initrd_script();
  }

  [[nodiscard]] std::string identity(const fs::path& config) const {
    Strings parts{order_.spec.commit};
    for (const auto& patch : order_.spec.patches) {
      parts.push_back(read_file(order_.inputs / patch));
    }
    for (const auto& [name, value] : settings_.env) {
      parts.push_back(name + "=" + value);
    }
    Strings options = config.empty() ? Strings{} : split(with_options(read_file(config), {}), "\n");
    std::ranges::sort(options);
    return digest(join(parts, "\n") + join(options, "\n"));
  }

  void prepare_source() {
    if (order_.from_scratch) {
      remove_tree(bench_);
    }
    make_private_directory(bench_, order_.reader);
    make_private_directory(ccache(), std::nullopt);
    if (holds_mount(bench_ / "source") || holds_mount(output())) {
      throw Error(
          "something is mounted below {}, which the next build would empty. Unmount it, and run `bootsift "
          "continue`.",
          bench_.string());
    }
    remove_tree(output());
    make_private_directory(output(), order_.reader);
    make_directory(bench_ / "objects");
    Repository(settings_.repo).check_out(order_.spec.commit, bench_ / "source");
    for (const auto& patch : order_.spec.patches) {
      shell_.variables["BOOTSIFT_PATCH"] = (order_.inputs / patch).string();
      shell_.run_step("applying " + patch, R"(patch -p1 -N -i "$BOOTSIFT_PATCH")");
    }
  }

  void configure() {
    if (!has_kconfig()) {
      return;
    }
    const std::string base =
        order_.spec.kconfig.empty() ? "" : read_file(order_.inputs / order_.spec.kconfig);
    write_file(kconfig(), order_.spec.options.empty() ? base : with_options(base, order_.spec.options));
    if (!settings_.configure.empty()) {
      shell_.run_step("running `configure`", settings_.configure);
    }
    if (settings_.command.empty()) {
      make_configure(shell_, kconfig());
    }
  }

  void compile() {
    if (settings_.command.empty()) {
      make_kernel(shell_, kconfig(), output());
    } else {
      shell_.run_step("running the build command", settings_.command);
    }
    if (has_kconfig() && !is_present(output() / "config")) {
      write_file(output() / "config", read_file(kconfig()));
    }
  }

  void finish() {
    const std::string release = read_fact(output() / "release").value_or("");
    if (!is_present(output() / "vmlinuz") || split(release, " \n/").size() != 1 || contains(release, "/") ||
        release.starts_with('.')) {
      throw BuildFault(
          "the build must leave `vmlinuz`, and `release` with what `uname -r` will say, in $BOOTSIFT_OUT");
    }
    shell_.variables["BOOTSIFT_RELEASE"] = release;
    shell_.variables["BOOTSIFT_KERNEL"] = (output() / "vmlinuz").string();
    const fs::path modules = output() / "modules";
    const bool has_modules = is_present(modules);
    if (has_modules) {
      const fs::path nested = modules / "lib/modules" / release;
      kept_.install_modules(is_present(nested)              ? nested
                            : is_present(modules / release) ? modules / release
                                                            : modules,
                            release, order_.reader);
      remove_tree(modules);
    }
    if (!settings_.post.empty()) {
      shell_.run_step("running `post`", settings_.post);
    }
    if (has_modules && wants_initrd() && !is_present(output() / "initrd")) {
      make_initrd(release);
    }
  }

  void make_initrd(const std::string& release) {
    kept_.lend_kconfig(read_fact(output() / "config").value_or("CONFIG_RD_GZIP=y"), release);
    try {
      shell_.run_step("making the initrd", initrd_script().value());
    } catch (...) {
      kept_.take_back_kconfigs();
      throw;
    }
    kept_.take_back_kconfigs();
  }

  const Machine& machine_;
  const BuildSettings& settings_;
  const BuildOrder& order_;
  KeptKernels kept_;
  /// One for each repository and user.
  fs::path bench_;
  BuildShell shell_;
};

}  // namespace

Build build_kernel(const Machine& machine, const StoredPlan& plan, const BuildOrder& order) {
  constexpr std::uint64_t least_space = 16 * mebibyte;
  try {
    return Builder(machine, plan, order).build();
  } catch (const BuildFault& fault) {
    // A full disk says nothing of the commit.
    if (free_space(machine.state_directory()) < least_space) {
      throw Error("the disk is full, and {}. Free some space, and run `bootsift continue`.", fault.what());
    }
    throw;
  }
}

}  // namespace bootsift

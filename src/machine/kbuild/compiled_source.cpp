#include <set>

#include "core/base/embedded.hpp"
#include "core/kernel/build_inputs.hpp"
#include "core/kernel/kconfig.hpp"
#include "machine/kbuild/build_memo.hpp"
#include "machine/kbuild/configure.hpp"
#include "machine/kbuild/kept_kernels.hpp"
#include "machine/kbuild/kernel_source.hpp"

namespace bootsift {
namespace {

/// A toolchain in the plan's own `env` is meant for benchmarks, and must not reach the kernel.
Origin without_toolchain(Origin origin) {
  std::erase_if(origin.env, [](const auto& variable) {
    return is_one_of(variable.first, {"LLVM", "CROSS_COMPILE", "ARCH", "CC"});
  });
  return origin;
}

std::string sorted_options(const std::string& kconfig) {
  Strings options = split(with_options(kconfig, {}), "\n");
  std::ranges::sort(options);
  return join(options, "\n");
}

/// Link-time optimisation joins the objects before they are placed, and dead-code elimination drops padding.
bool allows_padding(const std::string& kconfig) {
  return !option_value(kconfig, "CONFIG_LTO") &&
         !option_value(kconfig, "CONFIG_LD_DEAD_CODE_DATA_ELIMINATION");
}

/// What the built-in build and a `command` share: an exact checkout, in a workplace.
class CompiledSource : public KernelSource {
 public:
  CompiledSource(const Machine& machine, const StoredPlan& plan, const BuildOrder& order,
                 const fs::path& bench, BuildLog& log)
      : settings_(plan.build),
        order_(order),
        spec_(order.config.build.value()),
        origin_(without_toolchain(plan.origin)),
        bench_(bench),
        source_(settings_.repo, bench / "source") {
    const std::string name = digest(machine.fact("/etc/machine-id").value_or("") + bench.string());
    workplace_ = is_remote() ? remote_workplace(origin_, settings_, name, bench, log)
                             : local_workplace(origin_, bench, log);
    Variables& variables = workplace_->variables = settings_.env;
    variables.insert(
        {{"BOOTSIFT_PLAN_DIR", origin_.directory}, {"BOOTSIFT_CLEAN", order.from_scratch ? "1" : ""}});
    // A revert replaces this with a commit of its own.
    variables["BOOTSIFT_COMMIT"] = spec_.commit;
    if (settings_.jobs) {
      variables.try_emplace("BOOTSIFT_JOBS", std::to_string(*settings_.jobs));
    }
    if (!has_kconfig()) {
      variables["BOOTSIFT_KCONFIG"] = "";
    }
    if (order.from_scratch) {
      variables["CCACHE_DISABLE"] = "1";
    }
    if (wants_layouts()) {
      variables["BOOTSIFT_LAYOUT"] = order.layouts.front();
      variables["BOOTSIFT_LINKER"] = linker_for(settings_.env);
    }
  }

  Strings kconfig_changes(const std::string& good_kconfig, const fs::path& directory) final {
    const std::string kconfig = read_file(directory / "config");
    return options_between(good_kconfig, kconfig, is_completed(kconfig), source_, revision_);
  }

  [[nodiscard]] Origin setting_for_post() const final {
    Origin setting{is_remote() ? origin_.directory : (bench_ / "source").string(), workplace_->variables};
    if (!is_remote()) {
      setting.env.insert({{"BOOTSIFT_OBJECTS", (bench_ / "objects").string()},
                          {"BOOTSIFT_KCONFIG", (bench_ / "kconfig").string()},
                          {"BOOTSIFT_JOBS", std::to_string(processors())}});
    }
    setting.env.insert(origin_.env.begin(), origin_.env.end());
    return setting;
  }

 protected:
  /// Whether olddefconfig has been over this kconfig, which the build left.
  [[nodiscard]] virtual bool is_completed(const std::string& /*kconfig*/) const { return true; }

  [[nodiscard]] bool is_remote() const { return !settings_.host.empty(); }
  [[nodiscard]] bool wants_layouts() const { return !order_.layouts.empty(); }
  [[nodiscard]] bool has_kconfig() const {
    return !spec_.kconfig.empty() || !spec_.options.empty() || !spec_.tried_options.empty();
  }

  /// Returns the kconfig that was asked for, after the plan's `configure`.
  std::string check_out() {
    std::vector<fs::path> patches;
    for (const auto& patch : spec_.patches) {
      patches.push_back(order_.inputs / patch);
    }
    revision_ = source_.revision_of(spec_.commit, spec_.reverts, patches);
    workplace_->variables["BOOTSIFT_COMMIT"] = revision_.commit;
    workplace_->prepare(source_, revision_, order_.from_scratch);
    if (wants_layouts()) {
      workplace_->write("layout-ld", std::string(embedded_files().at("kbuild/layout-ld")));
      workplace_->run_step("preparing for layouts", R"(chmod +x "$BOOTSIFT_LD")");
    }
    if (!has_kconfig()) {
      return "";
    }
    std::string wanted = wanted_kconfig(spec_, order_.inputs);
    workplace_->write("kconfig", wanted);
    if (settings_.configure.empty()) {
      return wanted;
    }
    workplace_->run_step("running `configure`", settings_.configure);
    return workplace_->read("kconfig");
  }

  /// The variables that a build sees. PATH and HOME count only through the tools that they lead to.
  [[nodiscard]] std::string environment() const {
    Variables variables = settings_.env;
    if (!is_remote()) {
      variables.insert(origin_.env.begin(), origin_.env.end());
    }
    std::string text = settings_.host + (wants_layouts() ? " with layouts\n" : "\n");
    for (const auto& [name, value] : variables) {
      if (name != "PATH" && name != "HOME") {
        text += fmt::format("{}={}\n", name, single_quoted(value));
      }
    }
    return text;
  }

  const BuildSettings& settings_;
  const BuildOrder& order_;
  const BuildSpec& spec_;
  Origin origin_;
  fs::path bench_;
  SourceTree source_;
  Revision revision_;
  std::unique_ptr<Workplace> workplace_;
};

class CommandSource final : public CompiledSource {
 public:
  using CompiledSource::CompiledSource;

  /// What a command reads cannot be known, so its kernels are good for one run only.
  std::string key() override {
    kconfig_ = check_out();
    require_options(order_.config, kconfig_, source_, revision_);
    return digest(order_.run + identity_with(kconfig_));
  }

  void fill(const fs::path& directory, const std::string& localversion) override {
    workplace_->variables["BOOTSIFT_LOCALVERSION"] = localversion;
    workplace_->run_step("running the build command", settings_.command);
    workplace_->deliver(directory);
    if (is_present(directory / "config")) {
      require_options(order_.config, read_file(directory / "config"), source_, revision_);
    } else if (has_kconfig()) {
      write_file(directory / "config", kconfig_);
    }
  }

  [[nodiscard]] bool has_layouts() const override { return wants_layouts(); }

  void relink(const fs::path& directory, const std::string& localversion, const std::string& seed) override {
    workplace_->variables["BOOTSIFT_LOCALVERSION"] = localversion;
    workplace_->variables["BOOTSIFT_LAYOUT"] = seed;
    workplace_->run_step("running the build command for a new layout", settings_.command);
    workplace_->deliver(directory);
  }

  std::string identity(const fs::path& directory) override {
    return identity_with(read_if_present(directory / "config").value_or(""));
  }

 private:
  [[nodiscard]] bool is_completed(const std::string& kconfig) const override { return kconfig != kconfig_; }

  /// A command may build from BOOTSIFT_COMMIT, and not from the checkout.
  [[nodiscard]] std::string identity_with(const std::string& kconfig) const {
    return digest(revision_.commit + revision_.tree + environment() + sorted_options(kconfig));
  }

  std::string kconfig_;
};

class MakeSource final : public CompiledSource {
 public:
  MakeSource(const Machine& machine, const StoredPlan& plan, const BuildOrder& order, const fs::path& bench,
             BuildLog& log)
      : CompiledSource(machine, plan, order, bench, log), kept_(machine, order.installed) {}

  std::string key() override {
    const std::string wanted = check_out();
    Make& make = make_.emplace(*workplace_, settings_.env);
    const std::string kconfig = final_kconfig(wanted);
    require_options(order_.config, kconfig, source_, revision_);
    has_modules_ = option_value(kconfig, "CONFIG_MODULES") == "y";
    can_be_padded_ = wants_layouts() && allows_padding(kconfig);
    recipe_ = digest(environment() + make.toolchain() + sorted_options(kconfig));
    return own_identity();
  }

  void fill(const fs::path& directory, const std::string& localversion) override {
    const auto shared = release_to_share();
    use_release(shared.value_or(localversion));
    if (shared) {
      workplace_->variables["KBUILD_BUILD_VERSION"] = build_number_from(own_identity());
    }
    if (can_be_padded_) {
      make_->begin_layout(order_.layouts.front());
    } else {
      workplace_->variables.erase("BOOTSIFT_LAYOUT");
    }
    make_->build_kernel(has_modules_);
    has_layouts_ = can_be_padded_ && make_->was_padded();
    workplace_->deliver(directory);
    write_file(directory / localversion_file, shared.value_or(localversion) + "\n");
    write_file(directory / build_number_file, workplace_->variables.at("KBUILD_BUILD_VERSION") + "\n");
    const std::string identity = identity_of_twin().value_or(own_identity());
    write_file(directory / lineage_file, join({recipe_, revision_.tree, identity}, "\n") + "\n");
  }

  [[nodiscard]] bool has_layouts() const override { return has_layouts_; }

  void relink(const fs::path& directory, const std::string& localversion, const std::string& seed) override {
    use_release(localversion);
    make_->begin_layout(seed);
    make_->build_image();
    if (!make_->was_padded()) {
      throw BuildFault(BuildBlame::unknown, "make did not link the kernel anew");
    }
    workplace_->deliver(directory);
  }

  std::string identity(const fs::path& directory) override { return lineage_in(directory).value().identity; }

 private:
  /// What a kept kernel was made from.
  struct Lineage {
    /// All but the source.
    std::string recipe;
    std::string tree;
    std::string identity;
  };
  static constexpr const char* lineage_file = "lineage";

  static std::optional<Lineage> lineage_in(const fs::path& directory) {
    const Strings lines = split(read_fact(directory / lineage_file).value_or(""));
    return lines.size() == 3 ? std::optional(Lineage{lines[0], lines[1], lines[2]}) : std::nullopt;
  }

  /// Kconfig probes more of the machine than `toolchain` shows, so its answer is kept for one run only.
  std::string final_kconfig(const std::string& wanted) {
    const BuildMemo last(bench_ / "last-kconfig",
                         digest(join({order_.run, environment(), make_->toolchain(), wanted,
                                      join(spec_.options, " "), spec_.modules_in_use},
                                     "\n")));
    if (const auto known =
            order_.from_scratch ? std::nullopt : last.find(source_, revision_, may_change_kconfig)) {
      make_->use(*known);
      return *known;
    }
    const std::string kconfig = configure(*make_, wanted, spec_, order_.inputs, source_, revision_);
    last.keep(revision_, kconfig);
    return kconfig;
  }

  [[nodiscard]] BuildMemo last_release() const {
    return {bench_ / "last-release", digest(order_.run + recipe_)};
  }

  /// A new release has Kbuild compile several files again, and link every module. So a point of a search
  /// keeps the last one where it is safe: the two take turns with their modules, which is done while the last
  /// may still be running. `post` may use DKMS, which builds once for a release.
  [[nodiscard]] std::optional<std::string> release_to_share() const {
    if (order_.config.role != Role::search_point || order_.from_scratch || !settings_.post.empty()) {
      return std::nullopt;
    }
    return last_release().find(source_, revision_, may_change_module_interface);
  }

  void use_release(const std::string& localversion) {
    workplace_->variables["BOOTSIFT_LOCALVERSION"] = localversion;
    last_release().keep(revision_, localversion);
  }

  [[nodiscard]] std::string own_identity() const { return digest(recipe_ + revision_.tree); }

  /// The images cannot be compared, since each holds its own release. But if the build just made read no file
  /// in which its source differs from that of a kept kernel, both builds read the same.
  std::optional<std::string> identity_of_twin() {
    std::vector<std::pair<std::string, Strings>> suspects;
    std::set<std::string> in_question;
    for (const auto& directory : kept_.directories()) {
      const auto other = lineage_in(directory);
      if (!other || other->recipe != recipe_) {
        continue;
      }
      if (const auto paths = paths_that_may_matter(other->tree)) {
        suspects.emplace_back(other->identity, *paths);
        in_question.insert(paths->begin(), paths->end());
      }
    }
    const Strings read =
        in_question.empty() ? Strings{} : make_->files_read({in_question.begin(), in_question.end()});
    for (const auto& [identity, paths] : suspects) {
      if (std::ranges::find_first_of(paths, read) == paths.end()) {
        return identity;
      }
    }
    return std::nullopt;
  }

  /// The changed files that matter only if the build read them. Nothing if others changed, or too many.
  [[nodiscard]] std::optional<Strings> paths_that_may_matter(const std::string& other_tree) const {
    constexpr std::size_t most_paths = 2000;
    const auto changed = source_.changed_paths(revision_.tree, other_tree);
    if (!changed || changed->size() > most_paths) {
      return std::nullopt;
    }
    Strings paths;
    for (const auto& path : *changed) {
      const Bearing bearing = bearing_of(path);
      if (bearing == Bearing::none) {
        continue;
      }
      // That a build did not read a file which it lacked says nothing of a build that had it.
      if (bearing == Bearing::possible || !source_.has_file(revision_.tree, path)) {
        return std::nullopt;
      }
      paths.push_back(path);
    }
    return paths;
  }

  KeptKernels kept_;
  std::optional<Make> make_;
  std::string recipe_;
  bool has_modules_ = false;
  bool can_be_padded_ = false;
  bool has_layouts_ = false;
};

}  // namespace

std::unique_ptr<KernelSource> compiled_source(const Machine& machine, const StoredPlan& plan,
                                              const BuildOrder& order, const fs::path& bench, BuildLog& log) {
  if (plan.build.command.empty()) {
    return std::make_unique<MakeSource>(machine, plan, order, bench, log);
  }
  return std::make_unique<CommandSource>(machine, plan, order, bench, log);
}

}  // namespace bootsift

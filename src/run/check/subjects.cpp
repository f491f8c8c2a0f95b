#include "run/check/subjects.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/kernel/kconfig.hpp"
#include "machine/kbuild/repository.hpp"
#include "machine/loaders/kernels.hpp"
#include "machine/loaders/modules.hpp"

namespace bootsift {
namespace {

class Resolver {
 public:
  Resolver(const Machine& machine, const Plan& plan, Proposal& proposal)
      : machine_(machine),
        plan_(plan),
        proposal_(proposal),
        entries_(readable_entries(machine, proposal.spec.method)),
        installed_(installed_kernels(machine, entries_)),
        find_(kernel_finder(machine, entries_, proposal.spec.home.release, plan.origin.directory)) {}

  void resolve_matrix() {
    auto [configs, rows] = expand_configs(plan_, find_);
    for (auto& config : configs) {
      for (auto& initrd : config.kernel.initrds) {
        initrd = locate(machine_, initrd);
      }
    }
    for (const auto& [id, row] : rows) {
      if (!row->setup.empty()) {
        proposal_.plan.setups[id] = row->setup;
      }
      if (row->ref) {
        BuildSpec& build = configs.at(id).build.emplace(build_of(*row->ref, row->kconfig));
        build.options = row->options;
        for (const auto& patch : row->patches) {
          build.patches.push_back(attach(patch));
        }
      }
    }
    proposal_.spec.configs = std::move(configs);
  }

  void resolve_bisection() {
    BisectSpec& spec = proposal_.spec.bisect.emplace(BisectSpec{*plan_.bisect});
    const BisectSettings& settings = spec.settings;
    Config good{.id = 0, .role = Role::good_end, .name = "good", .flags = settings.flags};
    Config bad{.id = 1, .role = Role::bad_end, .name = "bad", .flags = settings.flags};
    if (settings.over == Over::commits) {
      good.build = build_of(settings.good, "");
      bad.build = build_of(settings.bad, "");
      good.name = settings.good.text;
      bad.name = settings.bad.text;
      spec.candidates =
          Repository(plan_.build.repo).history(good.build->commit, bad.build->commit, settings.paths);
    } else if (settings.over == Over::kconfig) {
      good.build = build_of({"HEAD", settings.good.where}, settings.good.text);
      bad.build = build_of({"HEAD", settings.bad.where}, settings.bad.text);
      spec.candidates.labels = kconfig_differences(proposal_.inputs.at(good.build->kconfig),
                                                   proposal_.inputs.at(bad.build->kconfig));
    } else if (settings.over == Over::flags) {
      good.kernel = bad.kernel = only_kernel(settings.kernel, find_);
      good.flags = parse_words(format_words(settings.flags) + " " + settings.good.text);
      bad.flags = parse_words(format_words(settings.flags) + " " + settings.bad.text);
      spec.candidates = flag_candidates(good.flags, bad.flags);
    } else {
      good.kernel = only_kernel(settings.good, find_);
      bad.kernel = only_kernel(settings.bad, find_);
      good.name = good.kernel.release;
      bad.name = bad.kernel.release;
      spec.candidates = releases_between(good.kernel, bad.kernel);
    }
    if (spec.candidates.labels.empty()) {
      throw InputError("{}: good and bad do not differ, so there is nothing to search. Change one of them.",
                       settings.bad.where);
    }
    bad.point = bad_end(spec);
    proposal_.spec.configs = {good, bad};
  }

 private:
  std::string attach(const fs::path& file) {
    return attach(file.filename().string(), read_file(file, 64 * mebibyte));
  }

  std::string attach(const std::string& name, const std::string& content) {
    std::string unique = digest(content).substr(0, 8) + "-" + printable(name);
    proposal_.inputs[unique] = content;
    return unique;
  }

  std::string attach_kconfig(const std::string& named) {
    if (!named.empty() && named != "running") {
      std::string name = attach(named);
      if (with_options(proposal_.inputs.at(name), {}).empty()) {
        throw InputError(
            "{} sets no CONFIG_ option. Give a kernel's .config, uncompressed and saved as UTF-8.", named);
      }
      return name;
    }
    const std::string& release = proposal_.spec.home.release;
    if (const auto text = kconfig_of(machine_, release)) {
      return attach("running.config", *text);
    }
    if (plan_.build.command.empty()) {
      add_once(proposal_.findings.refusals,
               fmt::format("the running kernel's kconfig is neither /boot/config-{} nor "
                           "/proc/config.gz. Set [build] kconfig to a file.",
                           release));
    }
    return "";
  }

  BuildSpec build_of(const KernelPattern& revision, const std::string& kconfig) {
    BuildSpec build{.kconfig = attach_kconfig(kconfig.empty() ? plan_.build.kconfig : kconfig)};
    try {
      build.commit = Repository(plan_.build.repo).resolve(revision.text);
    } catch (const Error& error) {
      throw InputError("{}: {}", revision.where, error.what());
    }
    for (const auto& patch : plan_.build.patches) {
      build.patches.push_back(attach(patch));
    }
    return build;
  }

  /// From just after the good end to the bad end, whichever of the two is older.
  [[nodiscard]] Candidates releases_between(const Kernel& good, const Kernel& bad) const {
    const bool forwards = is_older(good.release, bad.release);
    Candidates candidates;
    std::ranges::copy_if(installed_, std::back_inserter(candidates.kernels), [&](const Kernel& kernel) {
      return is_older((forwards ? good : bad).release, kernel.release) &&
             is_older(kernel.release, (forwards ? bad : good).release);
    });
    if (!forwards) {
      std::ranges::reverse(candidates.kernels);
    }
    if (good.image != bad.image) {
      candidates.kernels.push_back(bad);
    }
    for (const auto& kernel : candidates.kernels) {
      const auto index = static_cast<std::uint32_t>(candidates.labels.size());
      candidates.parents.push_back(index == 0 ? Point{} : Point{index - 1});
      candidates.labels.push_back(kernel.release);
    }
    return candidates;
  }

  const Machine& machine_;
  const Plan& plan_;
  Proposal& proposal_;
  std::vector<MenuEntry> entries_;
  std::vector<Kernel> installed_;
  KernelFinder find_;
};

}  // namespace

void resolve_subjects(const Machine& machine, const Plan& plan, Proposal& proposal) {
  Resolver resolver(machine, plan, proposal);
  plan.bisect ? resolver.resolve_bisection() : resolver.resolve_matrix();
}

}  // namespace bootsift

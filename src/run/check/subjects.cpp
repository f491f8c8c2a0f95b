#include "run/check/subjects.hpp"

#include <algorithm>
#include <random>

#include "core/base/error.hpp"
#include "core/kernel/kconfig.hpp"
#include "core/kernel/release.hpp"
#include "machine/kbuild/repository.hpp"
#include "machine/loaders/kernels.hpp"
#include "run/check/build_requests.hpp"
#include "run/check/ready_checks.hpp"
#include "run/check/steering.hpp"

namespace bootsift {
namespace {

/// Makes the labels a straight history.
void put_in_line(Candidates& candidates) {
  for (std::uint32_t index = 0; index < candidates.labels.size(); ++index) {
    candidates.parents.push_back(index == 0 ? Point{} : Point{index - 1});
  }
}

fs::path file_of(const Kernel& kernel) {
  return kernel.ready_made ? kernel.ready_made->paths.at(0) : kernel.image;
}

/// By release, and among kernels of one release by the versions in their files' paths.
bool comes_before(const Kernel& a, const Kernel& b) {
  return a.release == b.release ? is_older(file_of(a).string(), file_of(b).string())
                                : is_older(a.release, b.release);
}

/// The first of its release, its file's name and its file's path that no other of the kernels has.
std::string label_among(const Kernel& kernel, const std::vector<Kernel>& all) {
  std::vector<Kernel> namesakes;
  std::ranges::copy_if(all, std::back_inserter(namesakes), [&](const Kernel& other) {
    return other.release == kernel.release && !other.is_same_as(kernel);
  });
  if (namesakes.empty()) {
    return kernel.release;
  }
  const fs::path file = file_of(kernel);
  const auto has_same_name = [&](const Kernel& other) {
    return file_of(other).filename() == file.filename();
  };
  return (std::ranges::any_of(namesakes, has_same_name) ? file : file.filename()).string();
}

/// From just after the good end to the bad end, whichever of the two is older. Another flavour, such as -rt,
/// differs by design and is left out, unless the plan listed it between ends that differ in flavour too.
std::vector<Kernel> kernels_between(const Kernel& good, const Kernel& bad, const std::vector<Kernel>& all,
                                    bool are_listed) {
  const std::vector<Strings> flavours{flavour_of(good.release), flavour_of(bad.release)};
  const bool takes_any = are_listed && flavours[0] != flavours[1];
  const bool forwards = comes_before(good, bad);
  const Kernel& older = forwards ? good : bad;
  const Kernel& newer = forwards ? bad : good;
  std::vector<Kernel> between;
  std::ranges::copy_if(all, std::back_inserter(between), [&](const Kernel& kernel) {
    return comes_before(older, kernel) && comes_before(kernel, newer) &&
           (takes_any || std::ranges::count(flavours, flavour_of(kernel.release)) > 0);
  });
  if (!forwards) {
    std::ranges::reverse(between);
  }
  if (!good.is_same_as(bad)) {
    between.push_back(bad);
  }
  return between;
}

std::vector<KernelPattern> kernels_listed(const Plan& plan) {
  std::vector<KernelPattern> patterns = plan.bisect ? plan.bisect->candidates : std::vector<KernelPattern>{};
  if (plan.matrix) {
    std::ranges::transform(plan.matrix->kernels, std::back_inserter(patterns), &KernelChoice::kernel);
  }
  for (const auto& row : plan.rows) {
    patterns.push_back(row.choice.kernel);
  }
  return patterns;
}

struct Ends {
  Config good;
  Config bad;
};

class Resolver {
 public:
  Resolver(const Machine& machine, const Plan& plan, Proposal& proposal)
      : machine_(machine),
        plan_(plan),
        proposal_(proposal),
        entries_(readable_entries(machine, proposal.spec.method)),
        ready_(machine, plan, entries_, proposal.spec.home.release),
        find_([this](const KernelPattern& pattern) { return ready_.find(pattern); }),
        builds_(machine, plan, proposal) {
    ready_.read_ahead(kernels_listed(plan));
  }

  void resolve_matrix() {
    auto [configs, setups] =
        expand_configs(plan_, find_, [&](const BuildRequest& request) { return builds_.builds_of(request); });
    for (auto& config : configs) {
      for (auto& initrd : config.kernel.initrds) {
        initrd = locate(machine_, initrd);
      }
    }
    proposal_.plan.setups = std::move(setups);
    proposal_.spec.configs = std::move(configs);
  }

  void resolve_bisection() {
    BisectSpec& spec = proposal_.spec.bisect.emplace(BisectSpec{*plan_.bisect});
    const BisectSettings& settings = spec.settings;
    Ends ends{.good = {.id = 0, .role = Role::good_end, .name = "good", .flags = settings.flags},
              .bad = {.id = 1, .role = Role::bad_end, .name = "bad", .flags = settings.flags}};
    spec.candidates = candidates_between(ends, settings);
    if (spec.candidates.labels.empty()) {
      throw InputError("{}: good and bad do not differ, so there is nothing to search. Change one of them.",
                       settings.bad.where);
    }
    spec.seed = std::random_device()();
    apply_steering(plan_, ends.good.build.value_or(BuildSpec{}).commit, spec);
    ends.bad.point = bad_end(spec);
    proposal_.spec.configs = {ends.good, ends.bad};
  }

  void inspect_kernels() { inspect_ready_kernels(machine_, plan_, ready_, proposal_); }

 private:
  /// Also gives the ends their kernels.
  Candidates candidates_between(Ends& ends, const BisectSettings& settings) {
    switch (settings.over) {
      case Over::commits:
        return commits_between(ends, settings);
      case Over::patches:
        return patches_between(ends, settings);
      case Over::kconfig:
        return options_between(ends, settings);
      case Over::flags:
        return flags_between(ends, settings);
      case Over::kernels:
        break;
    }
    return releases_between(ends, settings);
  }

  BuildSpec build_of(const BuildRequest& request) { return builds_.builds_of(request).at(0); }

  Candidates commits_between(Ends& ends, const BisectSettings& settings) {
    for (const auto* const end : {&settings.good, &settings.bad}) {
      if (end->text == worktree_ref) {
        throw InputError("{}: a bisection over commits needs commits at both ends. Commit the changes first.",
                         end->where);
      }
    }
    ends.good.name = settings.good.text;
    ends.bad.name = settings.bad.text;
    ends.good.build = build_of({.ref = settings.good});
    ends.bad.build = build_of({.ref = settings.bad});
    return Repository(plan_.build.repo)
        .history(ends.good.build->commit, ends.bad.build->commit, settings.paths);
  }

  Candidates patches_between(Ends& ends, const BisectSettings& settings) {
    ends.good.name = settings.good.text;
    ends.bad.name = settings.bad.text;
    ends.good.build = build_of({.ref = settings.good});
    ends.bad.build = build_of({.ref = settings.good, .patches = settings.series});
    Candidates candidates;
    for (const auto& patch : builds_.attach_series(settings.series, settings.bad.where)) {
      candidates.labels.push_back(patch.title);
      candidates.patches.push_back(patch.input);
    }
    put_in_line(candidates);
    return candidates;
  }

  /// These are replaced once both ends have been configured.
  Candidates options_between(Ends& ends, const BisectSettings& settings) {
    ends.good.build = build_of({.ref = {"HEAD", settings.good.where}, .kconfig = {settings.good.text}});
    ends.bad.build = build_of({.ref = {"HEAD", settings.bad.where}, .kconfig = {settings.bad.text}});
    return {.labels = kconfig_differences(proposal_.inputs.at(ends.good.build->kconfig),
                                          proposal_.inputs.at(ends.bad.build->kconfig))};
  }

  Candidates flags_between(Ends& ends, const BisectSettings& settings) const {
    ends.good.kernel = ends.bad.kernel = only_kernel(settings.kernel, find_);
    ends.good.flags = parse_words(format_words(settings.flags) + " " + settings.good.text);
    ends.bad.flags = parse_words(format_words(settings.flags) + " " + settings.bad.text);
    return flag_candidates(ends.good.flags, ends.bad.flags);
  }

  /// In order, and each once.
  [[nodiscard]] std::vector<Kernel> kernels_to_search(const BisectSettings& settings) const {
    if (settings.candidates.empty()) {
      return installed_kernels(machine_, entries_);
    }
    std::vector<Kernel> all;
    for (const auto& pattern : settings.candidates) {
      for (const auto& kernel : find_(pattern)) {
        if (std::ranges::none_of(all, [&](const Kernel& seen) { return seen.is_same_as(kernel); })) {
          all.push_back(kernel);
        }
      }
    }
    std::ranges::stable_sort(all, comes_before);
    return all;
  }

  /// An end may name a candidate by its release, though that is not installed, or by one of its files.
  [[nodiscard]] Kernel end_among(const KernelPattern& end, const std::vector<Kernel>& all) const {
    if (!end.modules.empty() || !end.more_packages.empty()) {
      return only_kernel(end, find_);
    }
    const std::vector<fs::path> files = ready_.files_named(end.text);
    const auto is_its_file = [&](const fs::path& file) {
      return file.filename() == end.text || (files.size() == 1 && file == files[0]);
    };
    std::vector<Kernel> named;
    std::ranges::copy_if(all, std::back_inserter(named), [&](const Kernel& kernel) {
      return matches_glob(end.text, kernel.release) ||
             (kernel.ready_made && std::ranges::any_of(kernel.ready_made->paths, is_its_file));
    });
    if (named.size() > 1 &&
        std::ranges::any_of(named, [](const Kernel& each) { return each.ready_made.has_value(); })) {
      throw InputError(
          "{}: '{}' matches {} candidates, and one is needed here. Write its file, such as '{}'.", end.where,
          end.text, named.size(), file_of(named.back()).string());
    }
    return named.size() == 1 ? named[0] : only_kernel(end, find_);
  }

  Candidates releases_between(Ends& ends, const BisectSettings& settings) const {
    std::vector<Kernel> all = kernels_to_search(settings);
    const Kernel good = settings.good.text.empty() ? all.front() : end_among(settings.good, all);
    const Kernel bad = settings.bad.text.empty() ? all.back() : end_among(settings.bad, all);
    Candidates candidates{.kernels = kernels_between(good, bad, all, !settings.candidates.empty())};
    all = candidates.kernels;
    all.push_back(good);
    for (const auto& kernel : candidates.kernels) {
      candidates.labels.push_back(label_among(kernel, all));
    }
    put_in_line(candidates);
    ends.good.kernel = good;
    ends.bad.kernel = bad;
    ends.good.name = label_among(good, all);
    ends.bad.name = label_among(bad, all);
    return candidates;
  }

  const Machine& machine_;
  const Plan& plan_;
  Proposal& proposal_;
  std::vector<MenuEntry> entries_;
  ReadyKernels ready_;
  KernelFinder find_;
  BuildResolver builds_;
};

}  // namespace

void resolve_subjects(const Machine& machine, const Plan& plan, Proposal& proposal) {
  Resolver resolver(machine, plan, proposal);
  if (plan.bisect) {
    resolver.resolve_bisection();
  } else {
    resolver.resolve_matrix();
  }
  resolver.inspect_kernels();
}

}  // namespace bootsift

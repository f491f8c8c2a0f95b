#include "run/check/steering.hpp"

#include <set>

#include "core/base/error.hpp"
#include "core/search/marks.hpp"
#include "machine/kbuild/repository.hpp"

namespace bootsift {
namespace {

using Indices = std::vector<std::uint32_t>;

Indices indices_of(const Candidates& candidates, const Strings& labels) {
  const std::set<std::string> wanted(labels.begin(), labels.end());
  Indices found;
  for (std::uint32_t index = 0; index < candidates.labels.size(); ++index) {
    if (wanted.contains(candidates.labels[index])) {
      found.push_back(index);
    }
  }
  return found;
}

/// As `git rev-list FROM..TO -- PATHS`.
Strings commits_between(const Repository& repository, const std::string& from, const std::string& to,
                        const Strings& paths = {}) {
  const Candidates history = repository.history(from, to, paths);
  return {history.labels.begin() + history.merge_bases,
          history.labels.end() - (history.bad_end_is_filtered ? 1 : 0)};
}

Indices commits_named(const Candidates& candidates, const Repository& repository, const std::string& name) {
  const std::size_t dots = name.find("..");
  if (dots == std::string::npos) {
    return indices_of(candidates, {repository.resolve(name)});
  }
  const std::string from = repository.resolve(name.substr(0, dots));
  const std::string to = repository.resolve(name.substr(dots + 2));
  try {
    return indices_of(candidates, commits_between(repository, from, to));
  } catch (const InputError&) {
    throw InputError("the range '{}' holds no commit. Write the older revision first.", name);
  }
}

/// A patch is also known by its number: "3", or "3/7".
Indices labels_named(const Candidates& candidates, const std::string& name) {
  Indices found;
  for (std::uint32_t index = 0; index < candidates.labels.size(); ++index) {
    const std::string& label = candidates.labels[index];
    if (label == name || matches_glob(name, label) || label.starts_with(name + "/") ||
        label.starts_with(name + " ")) {
      found.push_back(index);
    }
  }
  if (found.empty()) {
    throw InputError("no candidate is called '{}'.{} They are: {}.", name,
                     suggestion(name, candidates.labels), join(candidates.labels, ", "));
  }
  return found;
}

/// All that a good revision holds is good, even if it lies on another branch. Gives the newest such
/// candidates.
Indices held_by(const std::string& good, const Candidates& candidates, const Repository& repository) {
  std::vector<bool> is_held(candidates.labels.size(), true);
  for (const auto index :
       indices_of(candidates, commits_between(repository, good, candidates.labels.back()))) {
    is_held[index] = false;
  }
  std::vector<bool> is_newest = is_held;
  Indices newest;
  for (auto index = static_cast<std::uint32_t>(is_held.size()); index-- > 0;) {
    if (is_newest[index]) {
      newest.push_back(index);
    }
    for (const auto parent : candidates.parents[index]) {
      is_newest[parent] = is_newest[parent] && !is_held[index];
    }
  }
  return newest;
}

/// Runs `find`, and puts the line of the plan before any error.
template <typename Find>
Indices at_line(const KernelPattern& named, const Find& find) {
  try {
    return find();
  } catch (const InputError& error) {
    throw InputError("{}: {}", named.where, error.what());
  }
}

Indices suspects_named(const BisectSpec& spec, const std::string& repo, const std::string& good_commit,
                       const std::string& name) {
  if (spec.settings.over == Over::commits) {
    const Repository repository(repo);
    const std::string& bad_commit = spec.candidates.labels.back();
    if (repository.has_path(good_commit, name) || repository.has_path(bad_commit, name)) {
      return indices_of(spec.candidates, commits_between(repository, good_commit, bad_commit, {name}));
    }
  }
  return candidates_named(spec, repo, name);
}

}  // namespace

std::vector<std::uint32_t> candidates_named(const BisectSpec& spec, const std::string& repo,
                                            const std::string& name) {
  return spec.settings.over == Over::commits ? commits_named(spec.candidates, Repository(repo), name)
                                             : labels_named(spec.candidates, name);
}

void apply_steering(const Plan& plan, const std::string& good_commit, BisectSpec& spec) {
  const Steering& steering = plan.steering;
  const std::string& repo = plan.build.repo;
  const auto add_marks = [&](const Indices& indices, Mark::Kind kind) {
    for (const auto index : indices) {
      // The bad end is bad by the plan's word, and must be booted.
      if (kind == Mark::Kind::good || Point{index} != bad_end(spec)) {
        spec.marks.push_back({{index}, kind});
      }
    }
  };
  for (const auto& skip : steering.skip) {
    add_marks(at_line(skip, [&] { return candidates_named(spec, repo, skip.text); }), Mark::Kind::skip);
  }
  for (const auto& good : steering.good) {
    const Repository repository(repo);
    add_marks(
        at_line(good, [&] { return held_by(repository.resolve(good.text), spec.candidates, repository); }),
        Mark::Kind::good);
  }
  for (const auto& bad : steering.bad) {
    add_marks(at_line(bad, [&] { return candidates_named(spec, repo, bad.text); }), Mark::Kind::bad);
  }
  if (!leave_a_suspect(spec, marks_in_force(spec, {}))) {
    throw InputError(
        "{}: the good and bad revisions contradict each other, and leave no suspect. Remove the wrong one.",
        spec.settings.good.where);
  }
  std::set<std::uint32_t> favourites;
  for (const auto& suspect : steering.suspects) {
    const Indices found =
        at_line(suspect, [&] { return suspects_named(spec, repo, good_commit, suspect.text); });
    favourites.insert(found.begin(), found.end());
  }
  spec.favourites.assign(favourites.begin(), favourites.end());
}

}  // namespace bootsift

#include "core/search/ancestry.hpp"

#include <algorithm>
#include <set>

namespace bootsift::engine {
namespace {

CommitSet set_of(std::size_t size, const std::vector<Commit>& commits) {
  CommitSet set(size);
  for (const Commit commit : commits) {
    set.at(commit) = true;
  }
  return set;
}

}  // namespace

CommitSet ancestors_of(const Parents& parents, const std::vector<Commit>& commits) {
  CommitSet set = set_of(parents.size(), commits);
  for (std::size_t commit = parents.size(); commit-- > 0;) {
    if (set[commit]) {
      for (const Commit parent : parents[commit]) {
        set[parent] = true;
      }
    }
  }
  return set;
}

CommitSet descendants_of(const Parents& parents, const std::vector<Commit>& commits) {
  CommitSet set = set_of(parents.size(), commits);
  for (std::size_t commit = 0; commit < parents.size(); ++commit) {
    for (const Commit parent : parents[commit]) {
      set[commit] = set[commit] || set[parent];
    }
  }
  return set;
}

std::vector<Commit> marked(const std::vector<Mark>& marks, Mark::Kind kind) {
  std::vector<Commit> commits;
  for (const Mark& mark : marks) {
    if (mark.kind == kind && mark.point.size() == 1) {
      commits.push_back(mark.point.front());
    }
  }
  return commits;
}

CommitSet allowed_by(const Parents& parents, const std::vector<Mark>& marks) {
  CommitSet allowed = ancestors_of(parents, marked(marks, Mark::Kind::good));
  allowed.flip();
  for (const Commit bad : marked(marks, Mark::Kind::bad)) {
    const CommitSet held = ancestors_of(parents, {bad});
    for (std::size_t commit = 0; commit < parents.size(); ++commit) {
      allowed[commit] = allowed[commit] && held[commit];
    }
  }
  return allowed;
}

std::vector<double> prior_of(const BisectQuestion& question) {
  const CommitSet allowed = allowed_by(question.parents, question.marks);
  std::vector<double> prior(allowed.begin(), allowed.end());
  std::set<Commit> favourites(question.favourites.begin(), question.favourites.end());
  std::erase_if(favourites, [&](Commit commit) { return !allowed.at(commit); });
  const auto count = static_cast<double>(favourites.size());
  const double others = static_cast<double>(std::count(allowed.begin(), allowed.end(), true)) - count;
  for (const Commit commit : favourites) {
    prior[commit] = std::max(others / count, 1.0);
  }
  return prior;
}

}  // namespace bootsift::engine

#include "machine/kbuild/shallow_range.hpp"

#include <ranges>
#include <set>

namespace bootsift {
namespace {

using CommitSet =
    std::set<git_oid, decltype([](const git_oid& a, const git_oid& b) { return git_oid_cmp(&a, &b) < 0; })>;

std::vector<git_oid> known_parents(git_repository* repository, const git_oid& oid) {
  const auto commit = find_commit(repository, oid);
  return commit ? parents_of(commit.get()) : std::vector<git_oid>{};
}

/// Adds `tip` and its ancestors to `seen`, and gives those that were new to it, parents first.
std::vector<git_oid> walk_unseen(git_repository* repository, const git_oid& tip, CommitSet& seen) {
  std::vector<git_oid> order;
  std::vector<std::pair<git_oid, bool>> stack{{tip, false}};
  while (!stack.empty()) {
    const auto [oid, has_parents_listed] = stack.back();
    stack.pop_back();
    if (has_parents_listed) {
      order.push_back(oid);
    } else if (seen.insert(oid).second) {
      stack.emplace_back(oid, true);
      for (const git_oid& parent : known_parents(repository, oid)) {
        stack.emplace_back(parent, false);
      }
    }
  }
  return order;
}

}  // namespace

CommitRange shallow_range(git_repository* repository, const git_oid& good, const git_oid& bad) {
  CommitSet of_good;
  const std::vector<git_oid> goods_history = walk_unseen(repository, good, of_good);
  CommitSet seen = of_good;
  CommitRange range{.commits = walk_unseen(repository, bad, seen)};

  CommitSet touched{bad};
  for (const git_oid& commit : range.commits) {
    std::ranges::copy(known_parents(repository, commit), std::inserter(touched, touched.end()));
  }
  CommitSet below_bases;
  for (const auto& oid : std::views::reverse(goods_history)) {
    if (touched.contains(oid) && find_commit(repository, oid) &&
        !walk_unseen(repository, oid, below_bases).empty()) {
      range.merge_bases.push_back(oid);
    }
  }
  return range;
}

}  // namespace bootsift

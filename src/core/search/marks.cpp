#include "core/search/marks.hpp"

#include <algorithm>
#include <map>

namespace bootsift {
namespace {

std::vector<bool> ancestors_of(const Candidates& candidates, const std::vector<std::uint32_t>& tips) {
  std::vector<bool> is_ancestor(candidates.parents.size());
  for (const auto tip : tips) {
    is_ancestor.at(tip) = true;
  }
  for (std::size_t index = is_ancestor.size(); index-- > 0;) {
    if (is_ancestor[index]) {
      for (const auto parent : candidates.parents[index]) {
        is_ancestor[parent] = true;
      }
    }
  }
  return is_ancestor;
}

}  // namespace

std::vector<bool> descendants_of(const Candidates& candidates, std::uint32_t index) {
  std::vector<bool> descends(candidates.parents.size());
  descends.at(index) = true;
  for (std::size_t later = index + 1; later < descends.size(); ++later) {
    descends[later] = std::ranges::any_of(candidates.parents[later],
                                          [&](std::uint32_t parent) -> bool { return descends[parent]; });
  }
  return descends;
}

std::vector<std::uint32_t> commits_after(const Candidates& candidates, const Point& before,
                                         std::uint32_t last) {
  const std::vector<bool> is_old = ancestors_of(candidates, before);
  const std::vector<bool> is_held = ancestors_of(candidates, {last});
  std::vector<std::uint32_t> commits;
  for (std::uint32_t index = 0; index <= last; ++index) {
    if (is_held[index] && !is_old[index]) {
      commits.push_back(index);
    }
  }
  return commits;
}

std::vector<Mark> marks_in_force(const BisectSpec& spec, const std::vector<std::vector<Mark>>& later) {
  std::map<Point, Mark::Kind> kinds;
  for (const auto& mark : spec.marks) {
    kinds[mark.point] = mark.kind;
  }
  for (const auto& marks : later) {
    for (const auto& mark : marks) {
      kinds[mark.point] = mark.kind;
    }
  }
  std::vector<Mark> marks;
  marks.reserve(kinds.size());
  for (const auto& [point, kind] : kinds) {
    marks.push_back({point, kind});
  }
  return marks;
}

bool leave_a_suspect(const BisectSpec& spec, const std::vector<Mark>& marks) {
  if (!spec.is_history()) {
    return true;
  }
  std::vector<std::uint32_t> good;
  for (const auto& mark : marks) {
    if (mark.kind == Mark::Kind::good) {
      good.push_back(mark.point.at(0));
    }
  }
  std::vector<bool> is_suspect = ancestors_of(spec.candidates, good);
  is_suspect.flip();
  for (const auto& mark : marks) {
    if (mark.kind == Mark::Kind::bad) {
      const std::vector<bool> is_held = ancestors_of(spec.candidates, mark.point);
      for (std::size_t index = 0; index < is_suspect.size(); ++index) {
        is_suspect[index] = is_suspect[index] && is_held[index];
      }
    }
  }
  return std::ranges::count(is_suspect, true) > 0;
}

}  // namespace bootsift

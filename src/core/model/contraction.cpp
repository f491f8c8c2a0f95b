#include "core/model/contraction.hpp"

#include <algorithm>

namespace bootsift {

Candidates keep_only(const Candidates& all, const std::vector<bool>& kept) {
  Candidates few{.merge_bases = all.merge_bases, .bad_end_is_filtered = all.bad_end_is_filtered};
  // For each commit: itself if it is kept, and otherwise its nearest kept ancestors. In the new numbering.
  std::vector<std::vector<std::uint32_t>> nearest(kept.size());
  // For each kept commit, which of the earlier ones it descends from.
  std::vector<std::vector<bool>> ancestry;
  for (std::size_t commit = 0; commit < kept.size(); ++commit) {
    std::vector<std::uint32_t> reached;
    for (const auto parent : all.parents[commit]) {
      reached.insert(reached.end(), nearest[parent].begin(), nearest[parent].end());
    }
    std::ranges::sort(reached, std::greater{});
    auto& tips = nearest[commit];
    for (const auto ancestor : reached) {
      if (std::ranges::none_of(
              tips, [&](std::uint32_t tip) { return tip == ancestor || ancestry[tip][ancestor]; })) {
        tips.push_back(ancestor);
      }
    }
    if (!kept[commit]) {
      continue;
    }
    std::vector<bool> own = tips.empty() ? std::vector<bool>{} : ancestry[tips.front()];
    own.resize(few.labels.size());
    for (const auto tip : tips) {
      own[tip] = true;
      for (std::size_t older = 0; tip != tips.front() && older < tip; ++older) {
        own[older] = own[older] || ancestry[tip][older];
      }
    }
    ancestry.push_back(std::move(own));
    few.parents.push_back(tips);
    tips = {static_cast<std::uint32_t>(few.labels.size())};
    few.labels.push_back(all.labels[commit]);
    few.subjects.push_back(all.subjects[commit]);
    few.authors.push_back(all.authors[commit]);
  }
  return few;
}

}  // namespace bootsift

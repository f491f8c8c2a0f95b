#include "core/model/profile.hpp"

#include <fmt/format.h>

namespace bootsift {

std::string folded_text(const Profile& profile) {
  std::string text;
  for (const auto& stack : profile.stacks) {
    Strings names;
    for (const auto frame : stack.frames) {
      const Function& function = profile.functions.at(frame);
      names.push_back(replace_all(function.name, ";", ":") + (function.is_kernel ? "_[k]" : ""));
    }
    text += fmt::format("{} {:.0f}\n", join(names, ";"), stack.weight);
  }
  return text;
}

Profile with_few_stacks(const Profile& profile, std::size_t most_whole) {
  Profile few = profile;
  std::ranges::stable_sort(few.stacks, std::greater(), &Stack::weight);
  StackCounter counter;
  for (std::size_t rank = 0; rank < few.stacks.size(); ++rank) {
    std::vector<Function> frames;
    for (const auto frame : few.stacks[rank].frames) {
      frames.push_back(profile.functions.at(frame));
    }
    if (rank >= most_whole && frames.size() > 2) {
      frames = {frames.front(), {"[rare stacks]"}, frames.back()};
    }
    counter.add(frames, few.stacks[rank].weight);
  }
  counter.fill(few);
  return few;
}

void StackCounter::add(const std::vector<Function>& frames, double weight) {
  std::vector<std::uint32_t> stack;
  stack.reserve(frames.size());
  for (const auto& function : frames) {
    stack.push_back(
        indexes_.try_emplace(function, static_cast<std::uint32_t>(indexes_.size())).first->second);
  }
  weights_[stack] += weight;
}

void StackCounter::fill(Profile& profile) const {
  profile.functions.assign(indexes_.size(), {});
  for (const auto& [function, index] : indexes_) {
    profile.functions[index] = function;
  }
  profile.stacks.clear();
  for (const auto& [frames, weight] : weights_) {
    profile.stacks.push_back({frames, weight});
  }
}

}  // namespace bootsift

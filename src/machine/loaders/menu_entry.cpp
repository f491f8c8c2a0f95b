#include "machine/loaders/menu_entry.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace bootsift {
namespace {

bool is_any_of_this_root(const std::vector<MenuEntry>& entries, const Words& line) {
  return std::ranges::any_of(entries, [&](const MenuEntry& entry) { return boots_same_root(entry, line); });
}

/// One device has many names, so only two of the same kind, such as UUIDs, can be told apart.
bool is_other_system(const MenuEntry& entry, const Words& line) {
  const std::string ours = last_value(line, "root").value_or("");
  const std::string theirs = last_value(entry.options, "root").value_or("");
  const bool is_live_system = last_value(entry.options, "boot") == "casper";
  return is_live_system ||
         (word_value(ours) && word_name(ours) == word_name(theirs) && lower_case(ours) != lower_case(theirs));
}

bool stops_short(const MenuEntry& entry, const Words& line) {
  static const Strings words =
      split("single 1 S emergency rescue recovery systemd.unit=rescue.target systemd.unit=emergency.target");
  return std::ranges::any_of(
      entry.options, [&](const auto& word) { return is_one_of(word, words) && !is_one_of(word, line); });
}

}  // namespace

const MenuEntry* default_of(const std::vector<MenuEntry>& entries) {
  const auto entry = std::ranges::find(entries, true, &MenuEntry::is_default);
  return entry == entries.end() ? nullptr : &*entry;
}

RootLikeness root_likeness(const Words& one, const Words& other) {
  const bool same_flags = last_value(one, "rootflags") == last_value(other, "rootflags");
  if (last_value(one, "root") == last_value(other, "root")) {
    return same_flags ? RootLikeness::same : RootLikeness::only_device;
  }
  return same_flags ? RootLikeness::only_flags : RootLikeness::none;
}

bool boots_same_root(const MenuEntry& entry, const Words& line) {
  return root_likeness(entry.options, line) == RootLikeness::same;
}

std::vector<MenuEntry> likeliest_first(std::vector<MenuEntry> entries, const Words& line) {
  if (is_any_of_this_root(entries, line)) {
    std::erase_if(entries, [&](const MenuEntry& entry) { return is_other_system(entry, line); });
  }
  std::multimap<std::tuple<bool, bool, bool, bool>, MenuEntry> ranked;
  for (auto& entry : entries) {
    const bool is_fallback = !entry.initrds.empty() && contains(entry.initrds.back(), "-fallback.");
    ranked.emplace(
        std::tuple(!boots_same_root(entry, line), stops_short(entry, line), !entry.is_default, is_fallback),
        entry);
  }
  std::ranges::transform(ranked, entries.begin(), [](const auto& place) { return place.second; });
  return entries;
}

void inspect_default_entry(const std::vector<MenuEntry>& entries, const Words& line, Findings& findings) {
  const MenuEntry* const home = default_of(entries);
  // Without one entry that is certainly this system's, there is nothing to go by.
  if (home == nullptr || !is_any_of_this_root(entries, line)) {
    return;
  }
  if (is_other_system(*home, line) || stops_short(*home, line)) {
    findings.waits_for_person.push_back(
        fmt::format("the default entry, '{}', is not this system's ordinary boot, so a run would end there. "
                    "Change the default",
                    home->title));
  } else if (!boots_same_root(*home, line) && !home->options.empty()) {
    findings.cautions.push_back(
        fmt::format("the default entry, '{}', names another root file system than this boot does. If that is "
                    "another system, the run will end there",
                    home->title));
  }
}

}  // namespace bootsift

#include "core/kernel/trial_line.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace bootsift {
namespace {

bool fights_any(const std::string& word, const Words& others) {
  return std::ranges::any_of(others, [&](const auto& other) { return fights(word, other); });
}

}  // namespace

bool is_switched_off(const Words& booted) {
  return std::ranges::any_of(booted, [](const std::string& word) { return word_name(word) == off_switch; });
}

Words owners_words(const Words& booted) {
  Words words = booted;
  std::erase_if(words, [](const std::string& word) {
    // An EFI loader names the initrd on the line, with backslashes.
    return word.starts_with("BOOT_IMAGE=") || word.starts_with("bootsift.") ||
           (word.starts_with("initrd=") && (word.size() == 7 || std::isdigit(word[7] & 0x7f) == 0));
  });
  return words;
}

bool is_removed(const std::string& word, const Words& remove) {
  return std::ranges::any_of(remove, [&](const std::string& unwanted) {
    return word_name(word) == word_name(unwanted) &&
           (!word_value(unwanted) || word_value(unwanted) == word_value(word));
  });
}

LineRecipe make_recipe(const Words& home, const Words& remove, Words varied, Words safety) {
  std::ranges::sort(varied);
  varied.erase(std::unique(varied.begin(), varied.end()), varied.end());
  Words inherited = home;
  // Also after `--`: some kernels read `pti=` there.
  std::erase_if(inherited,
                [&](const auto& word) { return is_removed(word, remove) || fights_any(word, varied); });
  return {std::move(inherited), std::move(safety), std::move(varied)};
}

Words trial_line(const LineRecipe& recipe, const Words& flags, const std::string& marker) {
  const auto for_init = std::ranges::find(recipe.inherited, "--");
  Words line(recipe.inherited.begin(), for_init);
  line.insert(line.end(), recipe.safety.begin(), recipe.safety.end());
  line.insert(line.end(), flags.begin(), flags.end());
  line.push_back(fmt::format("{}={}", marker_name, marker));
  line.insert(line.end(), for_init, recipe.inherited.end());
  return line;
}

std::optional<std::string> line_difference(const Words& armed, const Words& booted, const Words& varied) {
  const Words wanted = kernel_words(armed);
  const Words found = kernel_words(booted);
  auto next = wanted.begin();
  Words extra;
  for (const auto& word : found) {
    if (next != wanted.end() && word == *next) {
      ++next;
    } else {
      extra.push_back(word);
    }
  }
  if (next != wanted.end()) {
    return fmt::format("'{}' is {} the command line", *next,
                       is_one_of(*next, found) ? "out of order on" : "missing from");
  }
  // Firmware, or a kernel's built-in line, can add a parameter that was armed too. That changes nothing
  // unless it has the last say.
  const auto last_say = [](const Words& line, const std::string& word) {
    const auto at =
        std::find_if(line.rbegin(), line.rend(), [&](const auto& other) { return fights(word, other); });
    return at == line.rend() ? "" : *at;
  };
  for (const auto& word : extra) {
    const std::string asked = last_say(wanted, word);
    const bool harmless =
        (is_one_of(word, wanted) || word_name(word) == word_name(asked)) && last_say(found, word) == asked;
    if (!harmless && fights_any(word, varied)) {
      return fmt::format("'{}' is on the command line, was not asked for, and fights a flag under test",
                         word);
    }
  }
  return std::nullopt;
}

}  // namespace bootsift

#include "core/kernel/kconfig_search.hpp"

namespace bootsift {

Strings options_to_search(std::string_view good, std::string_view bad, const KconfigRules& rules,
                          bool is_final) {
  const Kconfig before(good);
  const Kconfig after(bad);
  const OptionRules if_unknown{.entries = {{.has_prompt = true}}, .has_default = true};
  Strings lines;
  for (const auto& line : kconfig_differences(good, bad)) {
    const std::string name = option_name(line).value();
    const OptionRules& option = rules.contains(name) ? rules.at(name) : if_unknown;
    const bool lost_choice = !after.is_on(name) && std::ranges::any_of(option.choice, [&](const auto& other) {
      return after.value(other) == "y";
    });
    if (!option.has_prompt() || lost_choice) {
      continue;
    }
    // Even a final `good` leaves room for a default, which applies once a tried line meets its dependencies.
    const bool may_default = option.has_default || !option.choice.empty();
    if (after.is_on(name) || (may_default && (after.has(name) || !is_final))) {
      lines.push_back(line);
    } else if (before.is_on(name)) {
      const bool has_off = option.choice.empty() && !is_one_of(option.type, {"string", "int", "hex"});
      lines.push_back(has_off ? line_for_off(name) : line_for_left_out(name));
    }
  }
  return lines;
}

}  // namespace bootsift

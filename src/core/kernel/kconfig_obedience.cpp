#include "core/kernel/kconfig_obedience.hpp"

#include <fmt/format.h>

namespace bootsift {
namespace {

/// "CONFIG_B_C" for "CONFIG_A_B_C".
std::string without_first_word(const std::string& name) {
  const std::size_t end = name.find('_', name.find('_') + 1);
  return end == std::string::npos ? "" : "CONFIG" + name.substr(end);
}

/// As PAGE_TABLE_ISOLATION became MITIGATION_PAGE_TABLE_ISOLATION.
bool differs_by_prefix(const std::string& a, const std::string& b) {
  return without_first_word(a) == b || without_first_word(b) == a;
}

class Obedience {
 public:
  Obedience(const Kconfig& built, const Kconfig& asked, const KconfigRules& rules, bool spans_revisions)
      : built_(built), asked_(asked), rules_(rules), spans_revisions_(spans_revisions) {}

  [[nodiscard]] bool took(const std::string& name) const {
    if (is_unknown(name)) {
      const auto other = other_name_for(name);
      const bool is_asked_by_both_names =
          other && asked_.has(*other) && asked_.value(*other) == asked_.value(name);
      return is_asked_by_both_names ||
             (spans_revisions_ && !asked_.is_on(name) && !(other && built_.is_on(*other)));
    }
    return asked_.agrees_on(name, built_) || is_overruled_in_choice(name);
  }

  [[nodiscard]] std::string reason(const std::string& name) const {
    if (is_unknown(name)) {
      return "this revision has no such option." + near_name(name);
    }
    if (rules_.contains(name)) {
      for (const auto cause : {&Obedience::wrong_type, &Obedience::unmet_dependency, &Obedience::selection,
                               &Obedience::lack_of_prompt, &Obedience::limit_on_value}) {
        if (const std::string text = (this->*cause)(name, rules_.at(name)); !text.empty()) {
          return text + ".";
        }
      }
    }
    return built_.has(name) ? fmt::format("it came out as {}.", built_.line(name))
                            : "the final kconfig lacks it.";
  }

 private:
  [[nodiscard]] bool is_unknown(const std::string& name) const {
    return !rules_.empty() && !rules_.contains(name) && !built_.has(name);
  }

  /// Best, one that the plan names too.
  [[nodiscard]] std::optional<std::string> other_name_for(const std::string& name) const {
    std::optional<std::string> best;
    for (const auto& other : built_.names()) {
      if (differs_by_prefix(name, other) && (!best || asked_.has(other))) {
        best = other;
      }
    }
    return best;
  }

  [[nodiscard]] std::string near_name(const std::string& name) const {
    if (const auto other = other_name_for(name)) {
      return fmt::format(" Did you mean '{}'?", *other);
    }
    Strings names;
    for (const auto& option : rules_) {
      names.push_back(option.first);
    }
    return suggestion(name, names);
  }

  /// A choice is one option, so a later line for it replaces an earlier.
  [[nodiscard]] bool is_overruled_in_choice(const std::string& name) const {
    const Strings& names = asked_.names();
    return rules_.contains(name) && asked_.is_on(name) &&
           std::any_of(std::ranges::find(names, name) + 1, names.end(), [&](const std::string& later) {
             return asked_.value(later) == "y" && is_one_of(later, rules_.at(name).choice);
           });
  }

  /// "PCI (PCI=n)", for those that come to less than `least`.
  [[nodiscard]] Strings unmet(const std::vector<Strings>& conditions, Tristate least) const {
    Strings texts;
    for (const auto& condition : conditions) {
      if (evaluate_expression(condition, built_) >= least) {
        continue;
      }
      Strings values;
      for (const auto& name : options_named_in(condition)) {
        values.push_back(name + "=" + built_.value(name).value_or("n"));
      }
      texts.push_back(fmt::format("{} (but {})", expression_text(condition), join(values, ", ")));
    }
    return texts;
  }

  [[nodiscard]] std::string wrong_type(const std::string& name, const OptionRules& option) const {
    const std::string value = asked_.value(name).value_or("n");
    if (option.type == "bool" && !is_one_of(value, {"y", "n"})) {
      return "it can only be y or n";
    }
    if (option.type == "tristate" && !is_one_of(value, {"y", "m", "n"})) {
      return "it can only be y, m or n";
    }
    if (option.type == "string" && (value.size() < 2 || !value.starts_with('"') || !value.ends_with('"'))) {
      return "it takes a string in double quotes";
    }
    return option.type == "int" && !to_integer(value) ? "it takes a decimal number" : "";
  }

  [[nodiscard]] std::string unmet_dependency(const std::string& name, const OptionRules& option) const {
    const bool needs_yes = option.type == "tristate" && asked_.value(name) == "y";
    Strings texts;
    for (const auto& entry : option.entries) {
      if (entry.has_prompt && asked_.is_on(name)) {
        texts = unmet(entry.dependencies, needs_yes ? Tristate::yes : Tristate::module);
        if (texts.empty()) {
          break;
        }
      }
    }
    return texts.empty() ? "" : "it depends on " + join(texts, " and on ");
  }

  /// A `select` sets a floor, so it explains only a value that is higher than was asked.
  [[nodiscard]] std::string selection(const std::string& name, const OptionRules& option) const {
    const auto asked = asked_.value(name);
    const Tristate floor = asked ? Tristate::yes : Tristate::module;
    Strings selectors;
    for (const auto& [by, condition] : option.selections) {
      if ((!asked || asked == "m") && (asked ? built_.value(by) == "y" : built_.is_on(by)) &&
          evaluate_expression(condition, built_) >= floor) {
        add_once(selectors, by);
      }
    }
    return selectors.empty() ? "" : "it is selected by " + first_few(selectors);
  }

  [[nodiscard]] std::string lack_of_prompt(const std::string& /*name*/, const OptionRules& option) const {
    if (!option.has_prompt()) {
      Strings selectors;
      for (const auto& selection : option.selections) {
        add_once(selectors, selection.by);
      }
      return "it has no prompt, so only other options set it" +
             (selectors.empty() ? "" : ", such as " + first_few(selectors));
    }
    const auto entry = std::ranges::find_if(option.entries, &OptionEntry::has_prompt);
    Strings texts = unmet(entry->prompt_conditions, Tristate::module);
    std::ranges::copy(unmet(entry->dependencies, Tristate::module), std::back_inserter(texts));
    return texts.empty() ? "" : "it has a prompt only with " + join(texts, " and ");
  }

  [[nodiscard]] std::string limit_on_value(const std::string& name, const OptionRules& option) const {
    if (!option.choice.empty() && !asked_.is_on(name)) {
      Strings others = option.choice;
      std::erase(others, name);
      return "it is part of a choice, so set another to y: " + join(others, ", ");
    }
    if (asked_.value(name) == "m" && !built_.is_on("CONFIG_MODULES")) {
      return "a module needs CONFIG_MODULES=y";
    }
    if (!option.ranges.empty() && built_.has(name)) {
      return fmt::format("its range is {}, and it came out as {}", join(option.ranges, " or "),
                         built_.line(name));
    }
    for (const auto& entry : option.entries) {
      for (const auto& dependency : entry.dependencies) {
        if (const std::string text = expression_text(dependency); contains(text, "$(")) {
          return "it depends on the toolchain passing " + text;
        }
      }
    }
    return "";
  }

  static std::string first_few(const Strings& names) {
    constexpr std::ptrdiff_t most = 4;
    return std::ssize(names) <= most
               ? join(names, ", ")
               : fmt::format("{} and {} more", join({names.begin(), names.begin() + most}, ", "),
                             std::ssize(names) - most);
  }

  const Kconfig& built_;
  const Kconfig& asked_;
  const KconfigRules& rules_;
  bool spans_revisions_;
};

}  // namespace

bool plainly_obeys(const Kconfig& built, const Kconfig& asked) {
  return std::ranges::all_of(asked.names(), [&](const std::string& name) {
    return built.has(name) && asked.agrees_on(name, built);
  });
}

Strings disobeyed_lines(const Kconfig& built, const Kconfig& asked, const KconfigRules& rules,
                        bool spans_revisions) {
  const Obedience obedience(built, asked, rules, spans_revisions);
  Strings sentences;
  for (const auto& name : asked.names()) {
    if (!obedience.took(name)) {
      sentences.push_back(fmt::format("'{}' did not take: {}", asked.line(name), obedience.reason(name)));
    }
  }
  return sentences;
}

}  // namespace bootsift

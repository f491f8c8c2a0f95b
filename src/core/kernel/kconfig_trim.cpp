#include "core/kernel/kconfig_trim.hpp"

namespace bootsift {
namespace {

/// No module has this name, so localmodconfig passes over it.
constexpr std::string_view btf_line = "+btf";

/// One that is built in costs nothing to keep.
std::optional<std::string> cheapest_selector(const OptionRules& option, const Kconfig& full) {
  std::optional<std::string> selector;
  for (const auto& [by, condition] : option.selections) {
    if (full.is_on(by) && evaluate_expression(condition, full) != Tristate::no &&
        (!selector || full.value(by) == "y")) {
      selector = by;
    }
  }
  return selector;
}

/// Adds the option, if it is on, and those that keep it on.
void add_with_supports(const std::string& name, const Kconfig& full, const KconfigRules& rules,
                       std::set<std::string>& needed) {
  if (!full.is_on(name) || !needed.insert(name).second || !rules.contains(name)) {
    return;
  }
  const OptionRules& option = rules.at(name);
  for (const auto& entry : option.entries) {
    for (const auto& dependency : entry.dependencies) {
      for (const auto& other : options_named_in(dependency)) {
        add_with_supports(other, full, rules, needed);
      }
    }
  }
  if (const auto selector = cheapest_selector(option, full); selector && !option.has_prompt()) {
    add_with_supports(*selector, full, rules, needed);
  }
}

}  // namespace

std::string InUse::text() const {
  std::string text = btf ? std::string(btf_line) + "\n" : "";
  for (const auto& module : modules) {
    text += module + "\n";
  }
  return text;
}

InUse InUse::from_text(std::string_view text) {
  const Strings lines = split(text);
  InUse in_use{.modules = {lines.begin(), lines.end()}};
  in_use.btf = in_use.modules.erase(std::string(btf_line)) > 0;
  return in_use;
}

bool runs_bpf_tool(std::string_view command) {
  return contains(command, "bpf") || contains(command, "scx_") || contains(command, "scxctl") ||
         contains(command, "/bcc/") ||
         std::ranges::any_of(split(command), [](const std::string& word) { return word.ends_with(".bt"); });
}

bool asks_for_debug_info(const Kconfig& asked) {
  return std::ranges::any_of(asked.names(), [&](const std::string& name) {
    return asked.is_on(name) && name != "CONFIG_DEBUG_INFO_NONE" &&
           (name.starts_with("CONFIG_DEBUG_INFO") ||
            is_one_of(name, {"CONFIG_SCHED_CLASS_EXT", "CONFIG_GDB_SCRIPTS"}));
  });
}

Strings trimming_lines(const Kconfig& full, const Kconfig& local, const Kconfig& asked,
                       const KconfigRules& rules, bool keeps_btf) {
  std::set<std::string> needed;
  for (const auto& name : asked.names()) {
    add_with_supports(name, full, rules, needed);
  }
  const bool keeps_debug_info =
      (keeps_btf && full.is_on("CONFIG_DEBUG_INFO_BTF")) || asks_for_debug_info(asked) ||
      needed.contains("CONFIG_DEBUG_INFO") ||
      (asked.has("CONFIG_DEBUG_INFO_NONE") && !asked.is_on("CONFIG_DEBUG_INFO_NONE"));
  Strings lines;
  for (const auto& name : full.names()) {
    const bool is_unused_module = full.value(name) == "m" && !local.is_on(name) && !needed.contains(name);
    if (is_unused_module || (!keeps_debug_info && name.starts_with("CONFIG_DEBUG_INFO"))) {
      lines.push_back(line_for_off(name));
    }
  }
  // A choice since Linux 5.18.
  if (!keeps_debug_info && full.has("CONFIG_DEBUG_INFO_NONE")) {
    lines.emplace_back("CONFIG_DEBUG_INFO_NONE=y");
  }
  return lines;
}

}  // namespace bootsift

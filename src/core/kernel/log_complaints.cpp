#include "core/kernel/log_complaints.hpp"

#include <fmt/format.h>

#include "core/kernel/flag_values.hpp"
#include "core/kernel/sysctl.hpp"

namespace bootsift {
namespace {

/// Without the "<4>[  0.01] " of syslog(2), or the "4,12,10000,-;" of /dev/kmsg.
std::string message_of(std::string_view line) {
  const auto skip_past = [&](char end) { line.remove_prefix(line.find(end) + 1); };
  if (line.find(';') < line.find(' ') && line.find_first_of("0123456789") == 0) {
    skip_past(';');
  }
  if (line.starts_with('<')) {
    skip_past('>');
  }
  while (line.starts_with('[') && contains(line, "]")) {
    skip_past(']');
  }
  return trim(line);
}

/// For comparing: the kernel takes a dash for an underscore, and capitalises names as it likes.
std::string folded(std::string_view text) { return replace_all(lower_case(text), "-", "_"); }

bool contains_any(std::string_view text, const Strings& parts) {
  return std::ranges::any_of(parts, [&](const std::string& part) { return contains(text, part); });
}

/// Whether `phrase` stands in the text with no more of a name or value on either side.
bool mentions(std::string_view text, std::string_view phrase) {
  const auto goes_on = [](char c) { return std::isalnum(c & 0xff) != 0 || c == '_' || c == '='; };
  for (auto at = text.find(phrase); at != std::string_view::npos; at = text.find(phrase, at + 1)) {
    const auto end = at + phrase.size();
    if ((at == 0 || (!goes_on(text[at - 1]) && text[at - 1] != '.')) &&
        (end == text.size() || !goes_on(text[end]))) {
      return true;
    }
  }
  return false;
}

/// The wordings of init/main.c, kernel/params.c, the module loader and fs/proc/proc_sysctl.c.
bool parser_rejects(const std::string& message, const std::string& name, const std::string& value) {
  const auto bad_value_of = [&](const std::string& prefix, const std::string& parameter) {
    return contains_any(message,
                        {fmt::format("{}`{}' invalid for parameter `{}'", prefix, value, parameter),
                         fmt::format("{}`{}' too large for parameter `{}'", prefix, value, parameter),
                         fmt::format("{}unknown parameter `{}'", prefix, parameter),
                         fmt::format("{}unknown parameter '{}' ignored", prefix, parameter)});
  };
  if (is_sysctl_flag(name)) {
    const std::string setting = name.substr(std::string_view("sysctl.").size()) + "=" + value;
    if (mentions(message, "to set sysctl parameter '" + setting)) {
      return true;
    }
  } else if (const auto dot = name.find('.'); dot != std::string::npos) {
    // A loadable module is given its parameters without its own name.
    const std::string module = name.substr(0, dot) + ": ";
    if (message.starts_with(module) && bad_value_of(module, name.substr(dot + 1))) {
      return true;
    }
  }
  return bad_value_of("", name) || contains_any(message, {fmt::format("malformed early option '{}'", name),
                                                          fmt::format("parameter {} is obsolete", name),
                                                          fmt::format("parameter {}= is obsolete", name)});
}

/// Most flags have a parser that complains in words of its own. Drivers complain of much else, so the
/// message must quote the flag: as `name=`, as `name=value`, or by its name with its value set off.
bool own_parser_rejects(const std::string& message, const std::string& name, const std::string& value) {
  static const Strings complaints{"unknown",      "invalid",        "malformed", "unsupported",
                                  "unrecognized", "unrecognised",   "incorrect", "ignor",
                                  "cannot parse", "have any effect"};
  if (value.empty() || !contains_any(message, complaints)) {
    return false;
  }
  const auto is_set_off = [&](const std::string& part) {
    return contains_any(message, {"(" + part + ")", "'" + part + "'", "`" + part + "'"});
  };
  return mentions(message, name + "=" + value) || mentions(message, name + "=") ||
         (mentions(message, name) && contains(message, "option") &&
          (is_set_off(value) || std::ranges::any_of(split(value, ","), is_set_off)));
}

/// Messages that do not quote the flag, among them those of a mitigation that cannot be had as asked.
bool is_known_refusal(const std::string& message, const std::string& name, const std::string& value) {
  static const std::map<std::string, Strings> refusals{
      {"gather_data_sampling", {"mitigation locked. disable failed"}},
      {"indirect_target_selection",
       {"its: mitigation disabled at compile time", "its: rsb stuff mitigation not supported",
        "warning: its mitigation"}},
      {"isolcpus", {"isolcpus: skipped unknown flag", "isolcpus: invalid flag"}},
      {"mitigations", {"unsupported mitigations"}},
      {"nohz_full", {"housekeeping: nohz unsupported"}},
      {"preempt", {"dynamic preempt: unsupported mode"}},
      {"retbleed",
       {"retbleed: warning: kernel not compiled with", "retbleed: warning: cpu does not support",
        "warning: retbleed=stuff"}},
      {"spec_rstack_overflow", {"unknown srso option", "stack overflow: warning: kernel not compiled with"}},
      {"spec_store_bypass_disable", {"speculative store bypass: unknown option"}},
      {"spectre_v2", {"spectre v2 : unknown option", " selected but ", " selected, but "}},
      {"spectre_v2_user", {"unknown user space protection option"}},
      {"tsx", {"tsx: invalid option"}},
  };
  const bool falls_back = contains(message, "switching to auto");
  // A mitigation that the kernel lacks is as off as one that it turned off.
  const bool is_off_anyway = value == "off" && contains(message, "compile");
  const auto known = refusals.find(name);
  if (known == refusals.end() || is_off_anyway || (name == "spectre_v2" && !falls_back)) {
    return false;
  }
  return contains_any(message, known->second) ||
         (falls_back && contains(message, "unknown option (" + value + ")"));
}

/// Whether it is a fault for the flag to be among those that the kernel hands on to user space. For most it
/// is not: they may be meant for init, or be read straight from the line by early code.
bool needs_kernel_parser(const std::string& word, std::string_view kernel_log) {
  static const Strings read_early = split("pti spectre_v2 spectre_v2_user spec_store_bypass_disable tsx");
  const std::string name = word_name(word);
  // Some kernels both obey `preempt=` and hand it on.
  const bool was_obeyed = name == "preempt" && contains(kernel_log, "Dynamic Preempt: ");
  return has_known_values(name) && word_value(word).value_or("off") != "off" &&
         !is_one_of(name, read_early) && !was_obeyed;
}

}  // namespace

std::optional<std::string> complaint_about(const std::string& word, std::string_view kernel_log) {
  const std::string name = folded(word_name(word));
  const std::string value = folded(word_value(word).value_or(""));
  if (name.empty()) {
    return std::nullopt;
  }
  for (const auto& line : split(kernel_log, "\n")) {
    std::string original = message_of(line);
    const std::string message = folded(original);
    if (message.starts_with("unknown kernel command line parameters")) {
      if (needs_kernel_parser(word, kernel_log) && mentions(message, folded(word))) {
        // The rest of the list is other people's flags, which may hold secrets.
        return "Unknown kernel command line parameters: " + word;
      }
    } else if (contains(message, "command line: ") || contains(message, "bootsift.trial=")) {
      continue;  // It only repeats the line.
    } else if (parser_rejects(message, name, value) || own_parser_rejects(message, name, value) ||
               is_known_refusal(message, name, value)) {
      return original;
    }
  }
  return std::nullopt;
}

}  // namespace bootsift

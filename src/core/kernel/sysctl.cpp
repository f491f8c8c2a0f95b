#include "core/kernel/sysctl.hpp"

#include <charconv>
#include <set>

namespace bootsift {
namespace {

Sysctls nmi_watchdog_sysctls(const std::string& word) {
  Sysctls set;
  for (const auto& part : split(word_value(word).value_or(""), ",")) {
    if (is_one_of(part, {"panic", "nopanic"})) {
      set.push_back({"kernel/hardlockup_panic", part == "panic" ? "1" : "0", word});
    } else if (is_one_of(part, {"0", "1"})) {
      set.push_back({"kernel/nmi_watchdog", part, word});
    }
  }
  return set;
}

/// In sysctl.d, a name whose first separator is a dot writes a file name's own dots as slashes.
std::string path_of_key(std::string key) {
  if (key.find('.') < key.find('/')) {
    std::ranges::transform(key, key.begin(), [](char c) { return c == '.' ? '/' : c == '/' ? '.' : c; });
  }
  return join(split(key, "/"), "/");
}

/// The kernel prints a mask of CPUs in hexadecimal, padded, and in groups.
std::string bare_mask(std::string_view text) {
  const std::string digits = replace_all(lower_case(trim(text)), ",", "");
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size()));
}

/// The ports or CPUs in a list such as "1,2,5-7", which the kernel sorts and merges.
std::optional<std::set<std::int64_t>> members_of(std::string_view text) {
  constexpr std::int64_t highest_port = 65535;
  std::set<std::int64_t> members;
  for (const auto& range : split(text, ",")) {
    const auto first = to_integer(range.substr(0, range.find('-')));
    const auto last = contains(range, "-") ? to_integer(range.substr(range.find('-') + 1)) : first;
    if (!first || !last || *last > highest_port) {
      return std::nullopt;
    }
    for (auto member = *first; member <= *last; ++member) {
      members.insert(member);
    }
  }
  return members;
}

}  // namespace

bool is_sysctl_flag(std::string_view word) {
  return word.starts_with("sysctl.") || word.starts_with("sysctl/");
}

Sysctls sysctls_of_flag(const std::string& word) {
  static const std::map<std::string, std::pair<std::string, std::string>> switches{
      {"oops=panic", {"kernel/panic_on_oops", "1"}},
      {"nowatchdog", {"kernel/watchdog", "0"}},
      {"nosoftlockup", {"kernel/soft_watchdog", "0"}},
      {"norandmaps", {"kernel/randomize_va_space", "0"}},
      {"numa_balancing=enable", {"kernel/numa_balancing", "1"}},
      {"numa_balancing=disable", {"kernel/numa_balancing", "0"}}};
  const std::string name = word_name(word);
  const std::string value = word_value(word).value_or("");
  if (is_sysctl_flag(word)) {
    // Unlike in other flags, a dash here is not an underscore: the name is opened as a file.
    const Strings parts = split(word.substr(0, word.find('=')), "./");
    return {{join({parts.begin() + 1, parts.end()}, "/"), value, word}};
  }
  if (const auto found = switches.find(word); found != switches.end()) {
    return {{found->second.first, found->second.second, word}};
  }
  if (is_one_of(name, {"panic", "softlockup_panic", "hung_task_panic", "watchdog_thresh"}) &&
      kernel_number(value)) {
    return {{"kernel/" + name, value, word}};
  }
  return name == "nmi_watchdog" ? nmi_watchdog_sysctls(word) : Sysctls{};
}

std::map<std::string, Sysctl> sysctls_of_line(const Words& line) {
  Words words = kernel_words(line);
  std::ranges::stable_partition(words, [](const std::string& word) { return !is_sysctl_flag(word); });
  std::map<std::string, Sysctl> in_force;
  for (const auto& word : words) {
    for (const auto& sysctl : sysctls_of_flag(word)) {
      in_force[sysctl.path] = sysctl;
    }
  }
  return in_force;
}

Sysctls parse_sysctl_file(std::string_view text, const std::string& file) {
  Sysctls assignments;
  for (const auto& padded : split(text, "\n")) {
    const std::string line = trim(padded);
    const auto equals = line.find('=');
    if (equals == std::string::npos || line.starts_with('#') || line.starts_with(';')) {
      continue;
    }
    // A dash in front only says that a failure is not to be reported.
    const std::size_t start = line.starts_with('-') ? 1 : 0;
    assignments.push_back(
        {path_of_key(trim(line.substr(start, equals - start))), trim(line.substr(equals + 1)), file});
  }
  return assignments;
}

std::optional<Sysctl> last_assignment(const Sysctls& assignments, const std::string& path) {
  std::optional<Sysctl> named;
  std::optional<Sysctl> matched;
  for (const auto& assignment : assignments) {
    if (assignment.path == path) {
      named = assignment;
    } else if (matches_glob(assignment.path, path)) {
      matched = Sysctl{path, assignment.value, assignment.source};
    }
  }
  return named ? named : matched;
}

std::optional<std::string> kernel_number(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  const int base = is_hex ? 16 : text.starts_with('0') ? 8 : 10;
  text.remove_prefix(is_hex ? 2 : 0);
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc() || end != text.data() + text.size()) {
    return std::nullopt;
  }
  return (is_negative && number != 0 ? "-" : "") + std::to_string(number);
}

bool holds_value(const Sysctl& asked, std::string_view found) {
  const Strings wanted = split(asked.value);
  const Strings fields = split(found);
  if (wanted == fields) {
    return true;
  }
  if (is_one_of(asked.path, {"net/core/flow_limit_cpu_bitmap", "net/core/rps_default_mask"})) {
    return bare_mask(asked.value) == bare_mask(found);
  }
  if (is_one_of(asked.path, {"kernel/watchdog_cpumask", "net/ipv4/ip_local_reserved_ports"})) {
    return members_of(asked.value) && members_of(asked.value) == members_of(found);
  }
  // Fewer numbers than the file holds set its first ones, and leave the rest.
  const auto same_number = [](const std::string& a, const std::string& b) {
    return kernel_number(a) && kernel_number(a) == kernel_number(b);
  };
  return !wanted.empty() && wanted.size() <= fields.size() &&
         std::equal(wanted.begin(), wanted.end(), fields.begin(), same_number);
}

bool is_trigger(const std::string& path) {
  return is_one_of(path, {"vm/drop_caches", "vm/compact_memory", "vm/stat_refresh", "kernel/ns_last_pid",
                          "net/ipv4/route/flush", "net/ipv6/route/flush"});
}

}  // namespace bootsift

#include "machine/loaders/bls_entry.hpp"

#include <fmt/format.h>

namespace bootsift {

BlsEntry::BlsEntry(std::string_view text, Reader reader) : reader_(reader) {
  for (const auto& raw : lines_of(text)) {
    const std::string line = trim(raw);
    const auto gap = line.find_first_of(" \t");
    if (line.starts_with('#')) {
      continue;
    }
    if (gap != std::string::npos) {
      lines_.emplace_back(line.substr(0, gap), trim(line.substr(gap)));
    } else if (reader == Reader::grub) {
      // A blank line or a bare key ends the file for blscfg.
      break;
    }
  }
}

Strings BlsEntry::all(std::string_view key) const {
  Strings values;
  for (const auto& [name, value] : lines_) {
    if (name == key) {
      values.push_back(value);
    }
  }
  return values;
}

std::string BlsEntry::value(std::string_view key) const {
  const Strings values = all(key);
  if (values.empty()) {
    return "";
  }
  return reader_ == Reader::grub ? values.front() : values.back();
}

bool has_bls_key(std::string_view line, std::string_view key) {
  const Strings words = split(line);
  return !words.empty() && words.front() == key;
}

std::string bls_as_grub_script(const std::string& id, std::string_view text) {
  const BlsEntry entry(text, BlsEntry::Reader::grub);
  if (entry.value("linux").empty()) {
    return "";
  }
  const bool open_to_all =
      entry.value("grub_users").empty() || is_one_of("--unrestricted", entry.all("grub_arg"));
  const std::string title = entry.value("title").empty() ? id : entry.value("title");
  // The values are pasted as they are, so GRUB expands their variables.
  return fmt::format(
      "menuentry {} --id {} {} {{\nload_video\ninsmod gzio\nlinux {} {}\ninitrd {}\ndevicetree {}\n}}\n",
      single_quoted(title), single_quoted(id), open_to_all ? "--unrestricted" : "", entry.value("linux"),
      entry.value("options"), join(entry.all("initrd"), " "), entry.value("devicetree"));
}

}  // namespace bootsift

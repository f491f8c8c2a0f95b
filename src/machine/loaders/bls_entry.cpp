#include "machine/loaders/bls_entry.hpp"

#include <fmt/format.h>
#include <algorithm>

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

std::string bls_as_grub_script(const std::string& id, std::string_view text, Variables variables) {
  const BlsEntry entry(text, BlsEntry::Reader::grub);
  if (entry.value("linux").empty()) {
    return "";
  }
  const bool open_to_all =
      entry.value("grub_users").empty() || is_one_of("--unrestricted", entry.all("grub_arg"));
  const std::string title = entry.value("title").empty() ? id : entry.value("title");
  const auto beside = [](const std::string& file, const std::string& name) {
    return file.substr(0, file.rfind('/') + 1) + name;
  };
  const Strings own = split(join(entry.all("initrd"), " "));
  Strings initrds;
  for (const auto& name : split(variables["early_initrd"])) {
    initrds.push_back(beside(own.empty() ? entry.value("linux") : own.front(), name));
  }
  std::ranges::copy(entry.all("initrd"), std::back_inserter(initrds));
  std::string tree = entry.value("devicetree");
  if (tree.empty() && !variables["devicetree"].empty()) {
    tree = beside(entry.value("linux"), variables["devicetree"]);
  }
  // The values are pasted as they are, so GRUB expands their variables.
  return fmt::format(
      "menuentry {} --id {} {} {{\nload_video\ninsmod gzio\nlinux {} {}\ninitrd {}\ndevicetree {}\n}}\n",
      single_quoted(title), single_quoted(id), open_to_all ? "--unrestricted" : "", entry.value("linux"),
      entry.value("options"), join(initrds, " "), tree);
}

}  // namespace bootsift

#include "boot/grub_setup.hpp"

#include <algorithm>

#include "boot/grub_env.hpp"
#include "system/mounts.hpp"

namespace bootsift {
namespace {

const Strings* command_among(const GrubItem& item, const Strings& names) {
  const auto found = std::ranges::find_if(
      item.commands, [&](const Strings& words) { return words.size() > 1 && is_one_of(words[0], names); });
  return found == item.commands.end() ? nullptr : &*found;
}

const Strings* linux_command(const GrubItem& item) {
  const bool foreign = item.id.starts_with("osprober-") || contains(item.title, "(on /dev/");
  return foreign ? nullptr : command_among(item, {"linux", "linux16", "linuxefi"});
}

/// The part of GRUB's path to a file that stands for /boot: "/boot", "" or "/subvolume/boot".
std::optional<std::string> boot_path_in(const Machine& machine, const std::string& path) {
  for (auto slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
    // Some systems link /boot/boot to /boot, which would make the wrong split look right.
    if (path.compare(slash, 6, "/boot/") != 0 && machine.has("/boot" + path.substr(slash))) {
      const bool link_in_root = slash == 0 && machine.has(path);
      return link_in_root ? "/boot" : path.substr(0, slash);
    }
  }
  return std::nullopt;
}

GrubStyle style_of(const GrubItem& item, const std::string& boot_path) {
  const std::string& loads_linux = linux_command(item)->front();
  GrubStyle style{.linux_command = loads_linux,
                  .initrd_command = replace_all(loads_linux, "linux", "initrd"),
                  .boot_path = boot_path};
  for (const auto& words : item.commands) {
    const bool sets_root = words.size() > 1 && words[0] == "set" && word_name(words[1]) == "root";
    if (sets_root || words[0].starts_with("search") ||
        is_one_of(words[0], {"insmod", "cryptomount", "load_video"})) {
      style.prelude.push_back(words);
    }
  }
  return style;
}

std::optional<GrubStyle> find_style(const Machine& machine, const GrubMenu& menu) {
  const auto root = last_value(parse_words(machine.command_line()), "root");
  std::optional<GrubStyle> style;
  for (const auto& item : menu.items) {
    const Strings* const kernel = linux_command(item);
    const auto boot_path = kernel != nullptr ? boot_path_in(machine, (*kernel)[1]) : std::nullopt;
    if (boot_path && last_value(*kernel, "root") == root) {
      return style_of(item, *boot_path);
    }
    if (boot_path && !style) {
      style = style_of(item, *boot_path);
    }
  }
  return style;
}

std::optional<MenuEntry> menu_entry(const Machine& machine, const GrubItem& item, const GrubStyle& style) {
  const auto on_machine = [&](const std::string& path) {
    const bool in_boot = path.starts_with(style.boot_path + "/");
    return machine.path(in_boot ? "/boot" + path.substr(style.boot_path.size()) : path).string();
  };
  const Strings* const kernel = linux_command(item);
  if (kernel == nullptr) {
    return std::nullopt;
  }
  MenuEntry entry{.title = item.title,
                  .image = on_machine((*kernel)[1]),
                  .options = {kernel->begin() + 2, kernel->end()}};
  if (const Strings* const initrds = command_among(item, {"initrd", "initrd16", "initrdefi"})) {
    std::transform(initrds->begin() + 1, initrds->end(), std::back_inserter(entry.initrds), on_machine);
  }
  return entry;
}

}  // namespace

std::optional<fs::path> find_grub_directory(const Machine& machine) {
  for (fs::path directory : {"/boot/grub", "/boot/grub2"}) {
    if (machine.has(directory / "grub.cfg")) {
      return directory;
    }
  }
  return std::nullopt;
}

GrubSetup read_grub_setup(const Machine& machine, const fs::path& directory) {
  const auto environment = parse_grub_env(machine.fact(directory / "grubenv").value_or(""));
  GrubSetup setup{
      evaluate_grub_menu(read_file(machine.path(directory / "grub.cfg")), environment.value_or(Variables{}))};
  setup.style = find_style(machine, setup.menu);
  const auto chosen = default_grub_item(setup.menu);
  for (std::size_t index = 0; setup.style && index < setup.menu.items.size(); ++index) {
    if (auto entry = menu_entry(machine, setup.menu.items[index], *setup.style)) {
      entry->is_default = index == chosen;
      setup.entries.push_back(*entry);
    }
  }
  return setup;
}

}  // namespace bootsift

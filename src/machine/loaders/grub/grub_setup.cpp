#include "machine/loaders/grub/grub_setup.hpp"

#include <algorithm>
#include <compare>

#include "core/base/error.hpp"
#include "machine/loaders/bls_entry.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/loaders/grub/grub_env.hpp"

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

/// `($root)/boot` is `/boot`, and comes out of the evaluator as `()/boot`.
std::string without_found_device(const std::string& path) {
  return path.starts_with("()") ? path.substr(2) : path;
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

/// From the entry that is most like this boot: btrfs snapshots differ only in `rootflags`.
std::optional<GrubStyle> find_style(const Machine& machine, const GrubMenu& menu) {
  const Words line = parse_words(machine.command_line());
  std::optional<GrubStyle> style;
  RootLikeness best = RootLikeness::none;
  for (const auto& item : menu.items) {
    const Strings* const kernel = linux_command(item);
    if (kernel == nullptr) {
      continue;
    }
    const auto boot_path = boot_path_in(machine, without_found_device((*kernel)[1]));
    const RootLikeness likeness = root_likeness(*kernel, line);
    if (boot_path && (!style || likeness > best)) {
      best = likeness;
      style = style_of(item, *boot_path);
    }
  }
  return style;
}

std::optional<MenuEntry> menu_entry(const Machine& machine, const GrubItem& item, const GrubStyle& style) {
  const auto on_machine = [&](const std::string& named) {
    const std::string path = without_found_device(named);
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
  if (const Strings* const tree = command_among(item, {"devicetree"})) {
    entry.devicetree = without_found_device(tree->back());
  }
  return entry;
}

/// By id, in the menu's order: the highest version first.
std::vector<std::pair<std::string, fs::path>> bls_files(const Machine& machine, Variables variables) {
  const std::string chosen = variables["blsdir"];
  fs::path directory = "/boot/loader/entries";
  if (const auto boot_path = chosen.empty() ? std::nullopt : boot_path_in(machine, chosen)) {
    directory = "/boot" + chosen.substr(boot_path->size());
  }
  std::vector<std::pair<std::string, fs::path>> files;
  for (const auto& file : list_directory(machine.path(directory))) {
    if (file.extension() == ".conf" && !file.filename().string().starts_with('.')) {
      files.emplace_back(file.stem().string(), file);
    }
  }
  std::ranges::sort(files, [](const auto& a, const auto& b) { return is_older(b.first, a.first); });
  return files;
}

/// The signs that a directory holds the menu that booted this machine, the weightiest first.
struct Likelihood {
  /// Disarming must find what arming wrote.
  bool holds_trial = false;
  bool boots_this_root = false;
  /// A stub that only points to the real file has none.
  bool has_entries = false;
  /// On the ESP under UEFI, and elsewhere under a BIOS.
  bool suits_firmware = false;
  bool is_outside_esp = false;

  auto operator<=>(const Likelihood&) const = default;
};

Likelihood likelihood(const Machine& machine, const fs::path& directory) {
  GrubSetup setup;
  try {
    setup = read_grub_setup(machine, directory);
  } catch (const Error&) {
    // One that cannot be read comes last, and is refused if there is no other.
    setup = {};
  }
  const Words line = parse_words(machine.command_line());
  const bool boots_this_root = std::ranges::any_of(setup.entries, [&](const MenuEntry& entry) {
    return root_likeness(entry.options, line) >= RootLikeness::only_device;
  });
  const bool is_on_esp = contains(directory.string(), "/EFI/");
  return {.holds_trial = machine.has(directory / "bootsift.cfg"),
          .boots_this_root = boots_this_root,
          .has_entries = setup.style.has_value(),
          .suits_firmware = setup.style && is_on_esp == machine.has("/sys/firmware/efi"),
          .is_outside_esp = !is_on_esp};
}

}  // namespace

std::optional<fs::path> find_grub_directory(const Machine& machine) {
  std::vector<fs::path> directories{"/boot/grub", "/boot/grub2", "/efi/grub", "/boot/efi/grub"};
  for (const auto& partition : boot_partitions(machine)) {
    for (const auto& vendor : machine.list(partition / "EFI")) {
      directories.push_back(partition / "EFI" / vendor);
    }
  }
  std::erase_if(directories, [&](const fs::path& directory) { return !machine.has(directory / "grub.cfg"); });
  for (auto& directory : directories) {
    // GRUB cannot follow a link from /boot to the ESP, so it must have read the file where it really is.
    const fs::path file = machine.name_of(machine.path(directory / "grub.cfg"));
    directory = contains(file.string(), "/EFI/") ? file.parent_path() : directory;
  }
  if (directories.empty()) {
    return std::nullopt;
  }
  // Ranking evaluates a grub.cfg, so it is done once for each, and only where there is a choice.
  if (directories.size() == 1) {
    return directories.front();
  }
  std::vector<Likelihood> ranks(directories.size());
  std::ranges::transform(directories, ranks.begin(),
                         [&](const fs::path& directory) { return likelihood(machine, directory); });
  return directories.at(std::ranges::max_element(ranks) - ranks.begin());
}

bool has_timeout(const GrubMenu& menu) {
  return menu.variables.contains("timeout") && to_integer(menu.variables.at("timeout")).value_or(-1) >= 0;
}

GrubSetup read_grub_setup(const Machine& machine, const fs::path& directory) {
  const std::string script = read_file(machine.path(directory / "grub.cfg"));
  Variables environment = grub_env_variables(machine.fact(directory / "grubenv"));
  environment.erase("recordfail");
  GrubIncludes includes{
      {"user.cfg", {machine.fact(directory / "user.cfg").value_or("")}},
      {"custom.cfg",
       {without_bootsift_block(read_if_present(machine.path(directory / "custom.cfg"))).value_or("")}}};
  GrubSetup setup{evaluate_grub_menu(script, environment, includes)};
  setup.uses_bls =
      std::ranges::any_of(setup.menu.commands, [](const Strings& words) { return words[0] == "blscfg"; });
  std::map<std::string, std::string> files;
  if (setup.uses_bls) {
    for (const auto& [id, file] : bls_files(machine, setup.menu.variables)) {
      includes["blscfg"].push_back(bls_as_grub_script(id, read_file(file), setup.menu.variables));
      files[id] = file.string();
    }
    setup.menu = evaluate_grub_menu(script, environment, includes);
  }
  environment["recordfail"] = "1";
  setup.waits_after_failure =
      contains(script, "recordfail") && !has_timeout(evaluate_grub_menu(script, environment, includes));
  setup.style = find_style(machine, setup.menu);
  if (!setup.style) {
    return setup;
  }
  const auto chosen = default_grub_item(setup.menu);
  for (std::size_t index = 0; index < setup.menu.items.size(); ++index) {
    if (auto entry = menu_entry(machine, setup.menu.items[index], *setup.style)) {
      entry->id = grub_item_path(setup.menu, index);
      entry->file = files[entry->id];
      entry->is_default = index == chosen;
      setup.entries.push_back(*entry);
    }
  }
  return setup;
}

}  // namespace bootsift

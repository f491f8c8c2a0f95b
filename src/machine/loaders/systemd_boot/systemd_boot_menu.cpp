#include "machine/loaders/systemd_boot/systemd_boot_menu.hpp"

#include <algorithm>

#include "machine/loaders/bls_entry.hpp"
#include "machine/loaders/efi.hpp"
#include "machine/loaders/image_file.hpp"

namespace bootsift {
namespace {

struct ListedEntry {
  MenuEntry entry;
  fs::path partition;
  std::string sort_key;
  std::string machine_id;
  bool is_out_of_tries = false;
};

/// A boot counter, as in `linux+2-1.conf`, is no part of the id.
ListedEntry listed_as(const fs::path& partition, const fs::path& file) {
  const std::string stem = file.stem().string();
  const auto plus = stem.rfind('+');
  const bool counts = plus != std::string::npos && plus + 1 < stem.size() &&
                      stem.find_first_not_of("0123456789-", plus + 1) == std::string::npos;
  return {.entry = {.id = lower_case((counts ? stem.substr(0, plus) : stem) + file.extension().string()),
                    .title = stem,
                    .file = file.string()},
          .partition = partition,
          .is_out_of_tries = counts && stem[plus + 1] == '0'};
}

ListedEntry from_entry_file(const Machine& machine, const fs::path& partition, const fs::path& file) {
  const BlsEntry keys(read_file(file), BlsEntry::Reader::systemd_boot);
  const auto on_machine = [&](const std::string& path) {
    return path.empty() ? "" : machine.path(partition.string() + "/" + replace_all(path, "\\", "/")).string();
  };
  ListedEntry listed = listed_as(partition, file);
  listed.sort_key = keys.value("sort-key");
  listed.machine_id = keys.value("machine-id");
  MenuEntry& entry = listed.entry;
  entry.title = keys.value("title").empty() ? entry.title : keys.value("title");
  entry.version = keys.value("version");
  entry.devicetree = keys.value("devicetree");
  entry.options = parse_words(join(keys.all("options"), " "));
  entry.image = on_machine(keys.value("linux"));
  std::ranges::transform(keys.all("initrd"), std::back_inserter(entry.initrds), on_machine);
  if (const std::string program =
          on_machine(keys.value("uki").empty() ? keys.value("efi") : keys.value("uki"));
      !program.empty() && read_image_header(program).is_unified) {
    entry.image = program;
  }
  return listed;
}

ListedEntry from_unified_image(const fs::path& partition, const fs::path& file) {
  const ImageHeader header = read_image_header(file);
  ListedEntry listed = listed_as(partition, file);
  // The real key is the image's own os-release id, which all of one system's images share.
  listed.sort_key = "unified";
  listed.entry.image = file.string();
  listed.entry.version = header.release;
  listed.entry.options = parse_words(header.built_in_line.value_or(""));
  return listed;
}

/// The order of the Boot Loader Specification.
bool is_listed_before(const ListedEntry& a, const ListedEntry& b) {
  const auto group = [](const ListedEntry& listed) {
    const bool keyed = !listed.sort_key.empty();
    return std::tuple(listed.is_out_of_tries, !keyed, listed.sort_key, keyed ? listed.machine_id : "");
  };
  if (group(a) != group(b)) {
    return group(a) < group(b);
  }
  return !a.sort_key.empty() && a.entry.version != b.entry.version
             ? is_older(b.entry.version, a.entry.version)
             : is_older(b.entry.id, a.entry.id);
}

std::vector<ListedEntry> list_entries(const Machine& machine) {
  std::vector<ListedEntry> all;
  for (const auto& partition : boot_partitions(machine)) {
    const auto files = [&](const char* directory, std::string_view suffix) {
      auto found = list_directory(machine.path(partition / directory));
      std::erase_if(found, [&](const fs::path& file) {
        const std::string name = lower_case(file.filename().string());
        return !name.ends_with(suffix) || name.starts_with('.') || name.starts_with("auto-") ||
               name == trial_entry_id;
      });
      return found;
    };
    for (const auto& file : files("loader/entries", ".conf")) {
      all.push_back(from_entry_file(machine, partition, file));
    }
    for (const auto& file : files("EFI/Linux", ".efi")) {
      all.push_back(from_unified_image(partition, file));
    }
  }
  std::ranges::sort(all, is_listed_before);
  // A trial's entry will be there too: last, but for those that have used up their tries.
  all.insert(std::ranges::find(all, true, &ListedEntry::is_out_of_tries), {.entry = {.id = trial_entry_id}});
  return all;
}

std::string default_pattern_of(const Machine& machine, const BlsEntry& settings) {
  const std::string chosen = loader_variable(machine, "LoaderEntryDefault");
  const std::string pattern = chosen.empty() ? settings.value("default") : chosen;
  return lower_case(pattern == "@saved" ? loader_variable(machine, "LoaderEntryLastBooted") : pattern);
}

}  // namespace

std::optional<fs::path> find_systemd_boot(const Machine& machine) {
  for (const char* const sign : {"loader/loader.conf", "EFI/systemd"}) {
    for (const auto& partition : boot_partitions(machine)) {
      if (machine.has(partition / sign)) {
        return partition / sign;
      }
    }
  }
  return std::nullopt;
}

SystemdBootMenu read_systemd_boot_menu(const Machine& machine) {
  SystemdBootMenu menu;
  menu.partition =
      find_systemd_boot(machine).value_or("/boot/loader/loader.conf").parent_path().parent_path();
  menu.loader_conf = menu.partition / "loader/loader.conf";
  const BlsEntry settings(machine.fact(menu.loader_conf).value_or(""), BlsEntry::Reader::systemd_boot);
  menu.default_pattern = default_pattern_of(machine, settings);
  const std::string timeout = loader_variable(machine, "LoaderConfigTimeout");
  constexpr const char* menu_force_as_number = "4294967295";
  menu.waits_for_key =
      is_one_of(timeout.empty() ? settings.value("timeout") : timeout, {"menu-force", menu_force_as_number});

  auto all = list_entries(machine);
  // Pop!_OS leaves out the suffix, and has patched its loader to match.
  const std::string with_suffix = menu.default_pattern + ".conf";
  const bool booted_with_suffix = with_suffix == lower_case(loader_variable(machine, "LoaderEntrySelected"));
  const bool listed_with_suffix =
      std::ranges::any_of(all, [&](const ListedEntry& listed) { return listed.entry.id == with_suffix; });
  if (booted_with_suffix || (listed_with_suffix && machine.has("/etc/kernelstub"))) {
    menu.default_pattern = with_suffix;
  }
  auto chosen = std::ranges::find_if(
      all, [&](const ListedEntry& listed) { return matches_glob(menu.default_pattern, listed.entry.id); });
  chosen = chosen == all.end() ? all.begin() : chosen;
  // The loader adds entries of its own, such as auto-windows, that have no file.
  menu.default_id = menu.default_pattern.starts_with("auto-") ? menu.default_pattern : chosen->entry.id;
  chosen->entry.is_default = chosen->entry.id == menu.default_id;
  menu.partition = chosen->partition.empty() ? menu.partition : chosen->partition;

  // Several systems can share an ESP.
  const auto own_id = machine.fact("/etc/machine-id");
  const bool knows_own = own_id && std::ranges::count(all, *own_id, &ListedEntry::machine_id) > 0;
  for (const auto& listed : all) {
    if (!listed.entry.image.empty() && (!knows_own || is_one_of(listed.machine_id, {"", *own_id}))) {
      menu.entries.push_back(listed.entry);
    }
  }
  return menu;
}

}  // namespace bootsift

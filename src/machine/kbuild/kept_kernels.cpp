#include "machine/kbuild/kept_kernels.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <boost/filesystem/directory.hpp>

#include "core/base/error.hpp"
#include "machine/system/seal.hpp"
#include "machine/system/tree.hpp"

namespace bootsift {
namespace {

constexpr const char* ownership_mark = "built-by-bootsift";

void sync_file_system(const fs::path& directory) {
  if (::syncfs(open_file(directory, O_RDONLY | O_DIRECTORY).get()) != 0) {
    throw system_failure("write", directory.string());
  }
}

constexpr std::string_view mark_text = "`bootsift clean` removes this directory.\n";

/// Changes when a module is added, removed or replaced. depmod may write its tables anew at any time.
std::string inventory_of(const fs::path& modules) {
  if (!is_present(modules)) {
    return digest("");
  }
  Strings lines;
  for (const auto& entry : fs::recursive_directory_iterator(modules)) {
    const std::string name = entry.path().lexically_relative(modules).string();
    struct stat status{};
    if (name != ownership_mark && !name.starts_with("modules.") &&
        ::lstat(entry.path().c_str(), &status) == 0 && !S_ISDIR(status.st_mode)) {
      lines.push_back(
          fmt::format("{} {} {}.{}", name, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
    }
  }
  std::ranges::sort(lines);
  return digest(join(lines, "\n"));
}

/// The key of the kernel whose modules these are. Empty until the mark is complete.
std::string holder_of(const fs::path& modules) {
  const Strings lines = split(read_fact(modules / ownership_mark).value_or(""), "\n");
  return lines.size() == 3 ? lines[1] : "";
}

/// All but the mark, which goes last so that whatever a power cut leaves can still be cleaned.
void empty_modules(const fs::path& modules) {
  write_file(modules / ownership_mark, mark_text);
  for (const auto& entry : list_directory(modules)) {
    if (entry.filename() != ownership_mark) {
      remove_tree(entry);
    }
  }
}

/// The owner may have put other things in bootsift's directories, or mounted a disk there.
bool is_named_by_digest(const fs::path& path) {
  const std::string name = path.filename().string();
  return name.size() == digest("").size() && name.find_first_not_of("0123456789abcdef") == std::string::npos;
}

}  // namespace

std::vector<fs::path> marked_module_directories(const Machine& machine) {
  auto directories = list_directory(machine.path("/lib/modules"));
  std::erase_if(directories, [](const fs::path& modules) {
    return !is_present(modules / ownership_mark) || fs::is_symlink(modules);
  });
  return directories;
}

fs::path KeptKernels::directory(const std::string& key) const {
  return machine_.state_directory() / "kernels" / key;
}

fs::path KeptKernels::modules_of(const std::string& release) const {
  return machine_.path("/lib/modules") / release;
}

bool KeptKernels::owns_modules(const std::string& release) const {
  const fs::path modules = modules_of(release);
  const auto mark = read_if_present(modules / ownership_mark);
  if (!mark || is_one_of(release, installed_)) {
    return false;
  }
  // Until its build is finished, a mark has no inventory.
  return mark == mark_text || mark->ends_with(inventory_of(modules));
}

std::vector<fs::path> KeptKernels::directories() const {
  auto directories = list_directory(directory(""));
  std::erase_if(directories, [](const fs::path& kernel) { return !is_named_by_digest(kernel); });
  return directories;
}

std::string KeptKernels::release_of(const std::string& key) const {
  return trim(read_file(directory(key) / "release"));
}

bool KeptKernels::has_owners_modules(const std::string& release) const {
  return !list_directory(modules_of(release)).empty() && !owns_modules(release);
}

bool KeptKernels::has_own_modules_in_place(const std::string& key) const {
  const std::string release = release_of(key);
  const auto inventory = read_fact(directory(key) / "inventory");
  if (!inventory) {
    return true;  // Format 1 kept no record.
  }
  return owns_modules(release) ? holder_of(modules_of(release)) == key
                               : inventory == inventory_of(modules_of(release));
}

bool KeptKernels::is_whole(const std::string& key) const {
  if (!is_present(directory(key) / "vmlinuz")) {
    return false;
  }
  const bool has_none = read_fact(directory(key) / "inventory") == digest("");
  const bool can_be_brought =
      !has_owners_modules(release_of(key)) && (has_none || is_present(directory(key) / "modules"));
  return can_be_brought || has_own_modules_in_place(key);
}

void KeptKernels::clear_modules(const std::string& release) const {
  if (!owns_modules(release)) {
    return;
  }
  const fs::path modules = modules_of(release);
  const std::string holder = holder_of(modules);
  if (!holder.empty() && is_present(directory(holder)) && !is_present(directory(holder) / "modules")) {
    const fs::path unfinished = directory(holder) / "modules.new";
    remove_tree(unfinished);
    copy_tree(modules, unfinished);
    remove_file(unfinished / ownership_mark);
    sync_file_system(unfinished);
    rename_file(unfinished, directory(holder) / "modules");
  }
  empty_modules(modules);
  remove_tree(modules);
}

void KeptKernels::install_modules(const fs::path& modules, const std::string& release, Reader reader) const {
  const fs::path target = modules_of(release);
  if (has_owners_modules(release)) {
    throw Error(
        "the build calls itself {}, and {} belongs to another kernel. Give each build a release of its own, "
        "as with make LOCALVERSION=\"$BOOTSIFT_LOCALVERSION\".",
        release, target.string());
  }
  clear_modules(release);
  make_private_directory(target, reader);
  empty_modules(target);
  for (const auto& entry : list_directory(modules)) {
    // Modules that were copied from a kept kernel bring its mark along.
    if (entry.filename() != ownership_mark) {
      copy_tree(entry, target / entry.filename());
    }
  }
}

void KeptKernels::seal_modules(const std::string& release, const std::string& key) const {
  const fs::path modules = modules_of(release);
  if (read_if_present(modules / ownership_mark) == mark_text) {
    sync_file_system(modules);
    write_file(modules / ownership_mark, fmt::format("{}{}\n{}", mark_text, key, inventory_of(modules)));
  }
}

void KeptKernels::bring_modules(const std::string& key, Reader reader) const {
  if (has_own_modules_in_place(key)) {
    return;
  }
  const std::string release = release_of(key);
  if (is_present(directory(key) / "modules")) {
    install_modules(directory(key) / "modules", release, reader);
    seal_modules(release, key);
  } else {
    clear_modules(release);
  }
}

void KeptKernels::change_modules(const std::string& key, Reader reader,
                                 const std::function<void()>& change) const {
  bring_modules(key, reader);
  const std::string release = release_of(key);
  if (owns_modules(release)) {
    write_file(modules_of(release) / ownership_mark, mark_text);
  }
  change();
  remove_tree(directory(key) / "modules");
  seal_modules(release, key);
  write_file(directory(key) / "inventory", inventory_of(modules_of(release)) + "\n");
}

void KeptKernels::lend_kconfig(const std::string& kconfig, const std::string& release) const {
  if (const fs::path file = machine_.path("/boot/config-" + release); !is_present(file)) {
    write_file(file, sealed(kconfig + "\n"), 0600);
  }
}

void KeptKernels::take_back_kconfigs() const {
  for (const auto& file : list_directory(machine_.path("/boot"))) {
    if (file.filename().string().starts_with("config-") && is_sealed(file)) {
      remove_file(file);
    }
  }
}

void KeptKernels::keep(const fs::path& output, const std::string& key) const {
  const std::string release = trim(read_file(output / "release"));
  seal_modules(release, key);
  write_file(output / "inventory", inventory_of(modules_of(release)) + "\n");
  sync_file_system(output);
  make_directory(directory(key).parent_path());
  remove_tree(directory(key));
  fs::rename(output, directory(key));
  sync_file_system(directory(key));
}

KeptKernels::Cleaning KeptKernels::clean(const Strings& in_use) const {
  Cleaning cleaning;
  Strings spared = in_use;
  for (const auto& modules : marked_module_directories(machine_)) {
    const std::string release = modules.filename().string();
    if (!owns_modules(release)) {
      fs::permissions(modules, fs::perms(0755));
      remove_file(modules / ownership_mark);
      cleaning.handed_over.push_back(machine_.name_of(modules).string());
    } else if (release == machine_.release()) {
      spared.push_back(release);
    } else if (!is_one_of(release, spared)) {
      empty_modules(modules);
      remove_tree(modules);
    }
  }
  for (const auto& kernel : directories()) {
    if (!is_one_of(read_fact(kernel / "release").value_or(""), spared)) {
      remove_tree(kernel);
      ++cleaning.removed;
    }
  }
  take_back_kconfigs();
  for (const auto& part : list_directory(build_workshop(machine_))) {
    if (is_named_by_digest(part) || part.filename() == "ccache") {
      remove_tree(part);
    }
  }
  remove_if_empty(build_workshop(machine_));
  return cleaning;
}

}  // namespace bootsift

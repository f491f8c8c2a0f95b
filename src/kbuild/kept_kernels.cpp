#include "kbuild/kept_kernels.hpp"

#include <fcntl.h>

#include "system/error.hpp"
#include "system/process.hpp"

namespace bootsift {
namespace {

constexpr const char* ownership_mark = "built-by-bootsift";
constexpr std::string_view loan_mark = "# Put here by bootsift while it makes an initrd.\n";

void sync_file_system(const fs::path& directory) {
  if (::syncfs(open_file(directory, O_RDONLY | O_DIRECTORY).get()) != 0) {
    throw system_failure("write", directory.string());
  }
}

}  // namespace

fs::path KeptKernels::directory(const std::string& key) const {
  return machine_.state_directory() / "kernels" / key;
}

void KeptKernels::install_modules(const fs::path& modules, const std::string& release) const {
  const fs::path target = machine_.path("/lib/modules") / release;
  const bool foreign = !list_directory(target).empty() && !is_present(target / ownership_mark);
  if (foreign || (is_present(target) && release == machine_.release())) {
    throw Error(
        "the build calls itself {}, and {} belongs to another kernel. Give each build a release of its own, "
        "as with make LOCALVERSION=\"$BOOTSIFT_LOCALVERSION\".",
        release, target.string());
  }
  // The mark comes first, so that whatever a power cut leaves can be cleaned.
  write_file(target / ownership_mark, "`bootsift clean` removes this directory.\n");
  for (const auto& old : list_directory(target)) {
    if (old.filename() != ownership_mark) {
      remove_path(old);
    }
  }
  run_checked(tool({"cp", "-a", (modules / ".").string(), target.string()}), "copying the modules");
}

void KeptKernels::lend_kconfig(const std::string& kconfig, const std::string& release) const {
  if (const fs::path file = machine_.path("/boot/config-" + release); !is_present(file)) {
    write_file(file, fmt::format("{}{}\n", loan_mark, kconfig));
  }
}

void KeptKernels::take_back_kconfigs() const {
  for (const auto& file : list_directory(machine_.path("/boot"))) {
    if (file.filename().string().starts_with("config-") &&
        read_fact(file).value_or("").starts_with(loan_mark)) {
      remove_path(file);
    }
  }
}

void KeptKernels::keep(const fs::path& output, const std::string& key) const {
  if (machine_.has("/lib/modules")) {
    sync_file_system(machine_.path("/lib/modules"));
  }
  sync_file_system(output);
  make_directory(directory(key).parent_path());
  remove_path(directory(key));
  fs::rename(output, directory(key));
  sync_file_system(directory(key));
}

std::size_t KeptKernels::clean() const {
  std::size_t removed = 0;
  for (const auto& kernel : list_directory(directory(""))) {
    if (read_fact(kernel / "release") != machine_.release() ||
        !is_present(machine_.path("/lib/modules") / machine_.release() / ownership_mark)) {
      remove_path(kernel);
      ++removed;
    }
  }
  for (const auto& modules : list_directory(machine_.path("/lib/modules"))) {
    if (is_present(modules / ownership_mark) && modules.filename() != machine_.release()) {
      remove_path(modules);
    }
  }
  take_back_kconfigs();
  remove_path(workshop());
  return removed;
}

}  // namespace bootsift

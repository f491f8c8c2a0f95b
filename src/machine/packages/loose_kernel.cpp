#include "machine/packages/loose_kernel.hpp"

#include <boost/filesystem/directory.hpp>

#include "core/base/error.hpp"
#include "core/kernel/image.hpp"
#include "core/kernel/image_traits.hpp"
#include "core/kernel/package.hpp"

namespace bootsift {
namespace {

std::string release_in_image(const fs::path& image) { return parse_image_header(read_file(image)).release; }

/// Empty for a module that is compressed.
std::string release_in_module(const fs::path& module) {
  constexpr std::string_view field = "vermagic=";
  const std::string bytes = module.extension() == ".ko" ? read_part(module, 0, 16 * mebibyte) : "";
  const std::size_t found = bytes.find(field);
  if (found == std::string::npos) {
    return "";
  }
  const std::size_t start = found + field.size();
  const std::string release = bytes.substr(start, bytes.find(' ', start) - start);
  return is_release_name(release) ? release : "";
}

std::optional<fs::path> first_module(const LooseKernel& kernel) {
  const auto found =
      std::ranges::find_if(kernel.modules, [](const auto& file) { return is_module_name(file.first); });
  return found != kernel.modules.end() ? std::optional(found->second) : std::nullopt;
}

/// Of the first module, if that is not the kernel's own.
std::optional<std::string> foreign_release(const LooseKernel& kernel) {
  const auto module = first_module(kernel);
  const std::string release = module ? release_in_module(*module) : "";
  return release.empty() || release == kernel.release ? std::nullopt : std::optional(release);
}

InputError unfinished(const fs::path& tree, const std::string& sign) {
  return InputError("the build in {} is not finished: {}. Run `make` there.", tree.string(), sign);
}

fs::path image_in_tree(const fs::path& tree, const std::string& kconfig) {
  const std::string architecture = architecture_of_kconfig(kconfig);
  if (is_one_of(architecture, {"x86_64", "i386"})) {
    return tree / "arch/x86/boot/bzImage";
  }
  if (architecture == "aarch64") {
    return tree / "arch/arm64/boot/Image";
  }
  throw InputError(
      "{} is a build for neither x86 nor arm64, so its image is not known. Name the image, with modules = "
      "\"DIR\".",
      tree.string());
}

/// Since Linux 6.2 a line names the object, and before 5.3 it began with the "kernel/" of the installed path.
std::string module_of_line(const fs::path& tree, const std::string& line) {
  constexpr std::string_view installed = "kernel/";
  std::string name = fs::path(line).replace_extension(".ko").string();
  if (!is_present(tree / name) && name.starts_with(installed) &&
      is_present(tree / name.substr(installed.size()))) {
    name.erase(0, installed.size());
  }
  if (name.starts_with('/') || is_one_of("..", split(name, "/"))) {
    throw InputError("{}/modules.order lists {}, which is outside it. Run `make` there.", tree.string(),
                     line);
  }
  if (!is_present(tree / name)) {
    throw unfinished(tree, name + " is missing");
  }
  return name;
}

void add_modules_of_tree(LooseKernel& kernel, const fs::path& tree) {
  const auto order = read_if_present(tree / "modules.order");
  if (!order) {
    throw unfinished(tree, "modules.order is missing");
  }
  for (const auto& line : split(*order)) {
    const std::string name = module_of_line(tree, line);
    kernel.modules["kernel/" + name] = tree / name;
    kernel.module_order += "kernel/" + name + "\n";
  }
  for (const char* const name : {"modules.builtin", "modules.builtin.modinfo"}) {
    if (is_present(tree / name)) {
      kernel.modules[name] = tree / name;
    }
  }
  if (const auto other = foreign_release(kernel)) {
    throw unfinished(tree, fmt::format("its image is {}, and its modules are {}", kernel.release, *other));
  }
}

bool is_signed_module(const fs::path& module) {
  constexpr std::string_view mark = "~Module signature appended~\n";
  const std::uint64_t size = size_of(module);
  return size >= mark.size() && read_part(module, size - mark.size(), mark.size()) == mark;
}

bool looks_like_release(const fs::path& directory) {
  return matches_glob("[0-9]*.[0-9]*.[0-9]*", directory.filename().string());
}

}  // namespace

bool is_build_tree(const fs::path& directory) {
  return is_present(directory / ".config") || is_present(directory / "include/config/kernel.release");
}

LooseKernel kernel_in_build_tree(const fs::path& tree) {
  LooseKernel kernel{.release = read_fact(tree / "include/config/kernel.release").value_or(""),
                     .kconfig = tree / ".config"};
  if (kernel.release.empty() || !is_present(kernel.kconfig)) {
    throw unfinished(tree, ".config or include/config/kernel.release is missing");
  }
  const std::string kconfig = read_file(kernel.kconfig);
  kernel.image = image_in_tree(tree, kconfig);
  if (!is_present(kernel.image)) {
    throw unfinished(tree, kernel.image.lexically_relative(tree).string() + " is missing");
  }
  if (const std::string built = release_in_image(kernel.image); !built.empty() && built != kernel.release) {
    throw unfinished(tree, fmt::format("it is at {}, and its image is still {}", kernel.release, built));
  }
  if (contains(kconfig, "CONFIG_MODULES=y")) {
    add_modules_of_tree(kernel, tree);
  }
  if (const auto module = first_module(kernel);
      module && contains(kconfig, "CONFIG_MODULE_SIG_FORCE=y") && !is_signed_module(*module)) {
    throw InputError(
        "the kernel in {} loads only signed modules, and Kbuild signs them as it installs them. Run `make "
        "tar-pkg` there, and name the tarball.",
        tree.string());
  }
  return kernel;
}

fs::path modules_directory_for(const fs::path& image, const fs::path& named) {
  const std::string release = release_in_image(image);
  for (const auto& parent : {named / "lib/modules", named / "usr/lib/modules", named}) {
    auto releases = list_directory(parent);
    std::erase_if(releases, [](const fs::path& each) { return !looks_like_release(each); });
    if (!release.empty() && is_present(parent / release)) {
      return parent / release;
    }
    if (release.empty() && releases.size() == 1) {
      return releases[0];
    }
    if (!releases.empty()) {
      throw InputError("{} has no directory that is plainly for {}. Name the one with its modules{}.",
                       parent.string(), image.string(), release.empty() ? "" : ", which are " + release);
    }
  }
  return named;
}

LooseKernel kernel_with_modules(const fs::path& image, const fs::path& modules) {
  const std::string named = looks_like_release(modules) ? modules.filename().string() : "";
  const std::string stated = release_in_image(image);
  LooseKernel kernel{.release = stated.empty() ? named : stated, .image = image};
  if (is_build_tree(modules)) {
    throw InputError("{} is a build tree. Name it as the kernel, without 'modules'.", modules.string());
  }
  // Links to directories, such as `build`, are not entered.
  for (const auto& entry : fs::recursive_directory_iterator(modules)) {
    if (is_present(entry.path()) && fs::is_regular_file(entry.path())) {
      kernel.modules[entry.path().lexically_relative(modules).string()] = entry.path();
    }
  }
  if (!first_module(kernel) && !kernel.modules.contains("modules.order")) {
    throw InputError("there is no module in {}. Fill it with `make modules_install INSTALL_MOD_PATH=DIR`.",
                     modules.string());
  }
  if (kernel.release.empty()) {
    throw InputError("{} does not tell its release. Name the directory of its modules after that.",
                     image.string());
  }
  if (const std::string other = foreign_release(kernel).value_or(named);
      !other.empty() && other != kernel.release) {
    throw InputError("{} is {}, and the modules in {} are of {}. Name its own modules.", image.string(),
                     kernel.release, modules.string(), other);
  }
  for (const auto& kconfig : {image.parent_path() / ("config-" + kernel.release), modules / "config"}) {
    kernel.kconfig = is_present(kconfig) ? kconfig : kernel.kconfig;
  }
  return kernel;
}

}  // namespace bootsift

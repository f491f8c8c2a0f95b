#include "core/kernel/package.hpp"

#include <algorithm>
#include <span>

#include "core/base/error.hpp"
#include "core/kernel/image.hpp"
#include "core/kernel/image_traits.hpp"

namespace bootsift {
namespace {

using Packages = std::vector<KernelContents>;

PackageFile classify_boot_file(const std::string& name) {
  if (name.starts_with("config-")) {
    return {PackageFile::Kind::kconfig, name.substr(name.find('-') + 1)};
  }
  const std::string stem = name.substr(0, name.find('-'));
  if (!is_one_of(stem, {"vmlinuz", "bzImage", "Image"}) || name.ends_with(".sig") ||
      name.ends_with(".hmac")) {
    return {};
  }
  return {PackageFile::Kind::image, name.substr(std::min(name.size(), stem.size() + 1))};
}

PackageFile classify_from_top(std::span<const std::string> parts) {
  if (parts.size() == 2 && parts[0] == "boot") {
    return classify_boot_file(parts[1]);
  }
  if (!parts.empty() && parts[0] == "usr") {
    parts = parts.subspan(1);
  }
  // Some packages of headers hold a whole build tree there.
  if (parts.size() < 4 || parts[0] != "lib" || parts[1] != "modules" ||
      is_one_of(parts[3], {"build", "source"})) {
    return {};
  }
  const std::string name = join(Strings(parts.begin() + 3, parts.end()), "/");
  if (is_one_of(name, {"vmlinuz", "Image"})) {
    return {PackageFile::Kind::image, parts[2]};
  }
  return {name == "config" ? PackageFile::Kind::kconfig : PackageFile::Kind::in_modules, parts[2], name};
}

bool has_image(const KernelContents& package) { return !package.image.empty(); }

bool share_a_module(const KernelContents& a, const KernelContents& b) {
  return std::ranges::any_of(a.modules, [&](const auto& module) { return b.modules.contains(module); });
}

void add_part(KernelContents& kernel, const KernelContents& part) {
  const std::string& first = kernel.paths.at(0);
  const std::string& path = part.paths.at(0);
  if (part.release != kernel.release) {
    throw InputError("{} is of the release {}, and {} of {}. List the packages of one kernel.", first,
                     kernel.release, path, part.release);
  }
  if (has_image(part) || share_a_module(kernel, part)) {
    throw InputError(
        "{} holds {} that {} holds already, so they are not the parts of one kernel. List the packages of "
        "each kernel by themselves.",
        path, has_image(part) ? "an image, which is something" : "modules", join(kernel.paths, " with "));
  }
  kernel.paths.push_back(path);
  kernel.architecture = kernel.architecture.empty() ? part.architecture : kernel.architecture;
  kernel.is_modular = kernel.is_modular ? kernel.is_modular : part.is_modular;
  kernel.modules.insert(part.modules.begin(), part.modules.end());
  kernel.module_bytes += part.module_bytes;
  kernel.unpacked_bytes += part.unpacked_bytes;
  kernel.digest += part.digest;
}

/// Ubuntu adds "+1" to the version of an image that was only signed again.
std::string build_version(const KernelContents& package) {
  const std::size_t plus = package.version.rfind('+');
  const bool is_resigned = plus != std::string::npos && to_integer(package.version.substr(plus + 1));
  return is_resigned ? package.version.substr(0, plus) : package.version;
}

bool may_be_one_build(const KernelContents& a, const KernelContents& b) {
  return a.release == b.release && build_version(a) == build_version(b);
}

std::string folder_of(const KernelContents& package) {
  return package.paths.at(0).substr(0, package.paths.at(0).rfind('/'));
}

/// Modules go with the images of their build: with those beside them, if there are any.
bool belongs_to(const KernelContents& part, const KernelContents& image, const Packages& images) {
  const auto is_beside = [&](const KernelContents& other) {
    return may_be_one_build(part, other) && folder_of(other) == folder_of(part);
  };
  return is_beside(image) || (may_be_one_build(part, image) && std::ranges::none_of(images, is_beside));
}

}  // namespace

PackageFile classify_package_file(const std::string& path) {
  const Strings parts = split(path, "/");
  const PackageFile file = classify_from_top(parts);
  return file.kind != PackageFile::Kind::other || parts.empty()
             ? file
             : classify_from_top(std::span(parts).subspan(1));
}

bool is_module_name(std::string_view name) {
  return name.ends_with(".ko") || name.ends_with(".ko.gz") || name.ends_with(".ko.xz") ||
         name.ends_with(".ko.zst");
}

bool is_release_name(std::string_view release) {
  constexpr std::size_t longest = 64;
  return !release.empty() && release.size() <= longest && release[0] != '.' && release[0] != '-' &&
         std::ranges::all_of(release, [](char c) { return c > ' ' && c <= '~' && c != '/'; });
}

void ContentsBuilder::add(const std::string& path, std::uint64_t size,
                          const std::function<std::string()>& read) {
  const PackageFile file = classify_package_file(path);
  contents_.unpacked_bytes += size;
  if (!file.among_modules.empty()) {
    contents_.module_bytes += size;
  }
  if (is_module_name(file.among_modules)) {
    note_release(file.release);
    contents_.modules.insert(file.among_modules.substr(0, file.among_modules.rfind(".ko")));
  } else if (file.kind == PackageFile::Kind::image && size > 0) {
    add_image(path, file.release, read());
  } else if (file.kind == PackageFile::Kind::kconfig && size > 0) {
    const std::string kconfig = read();
    contents_.is_modular = contains(kconfig, "=m\n");
    if (contents_.architecture.empty()) {
      contents_.architecture = architecture_of_kconfig(kconfig);
    }
  }
}

void ContentsBuilder::add_image(const std::string& path, const std::string& named_release,
                                std::string_view bytes) {
  const ImageHeader header = parse_image_header(bytes);
  if (bytes.size() < header.least_size) {
    throw InputError("the image in {} is cut short. Get or build it again.", contents_.paths.at(0));
  }
  note_release(header.release.empty() ? named_release : header.release);
  // Of several copies, the choice must not depend on their order.
  if (has_image(contents_) && contents_.image > path) {
    return;
  }
  contents_.image = path;
  contents_.image_bytes = bytes.size();
  contents_.is_signed = has_efi_signature(bytes);
  if (std::string architecture = architecture_of_image(bytes); !architecture.empty()) {
    contents_.architecture = std::move(architecture);
  }
}

void ContentsBuilder::note_release(const std::string& release) {
  if (!is_release_name(release)) {
    throw InputError("{} does not tell its kernel's release. Pack it as `make tar-pkg` does.",
                     contents_.paths.at(0));
  }
  if (!contents_.release.empty() && contents_.release != release) {
    throw InputError("{} holds parts of two kernels, {} and {}. Pack one image with its own modules.",
                     contents_.paths.at(0), contents_.release, release);
  }
  contents_.release = release;
}

KernelContents join_packages(Packages packages) {
  for (const auto& package : packages) {
    if (package.release.empty()) {
      throw InputError(
          "{} has no kernel: no boot/vmlinuz-RELEASE, and no image or module in lib/modules/RELEASE. Name "
          "the package with the image, such as linux-image or kernel-core.",
          package.paths.at(0));
    }
  }
  std::ranges::sort(packages, {}, [](const auto& each) { return std::pair(!has_image(each), each.paths); });
  KernelContents kernel = packages.at(0);
  if (!has_image(kernel)) {
    throw InputError(
        "{} has modules of {}, but no kernel image of the same build comes with it. Add the package with "
        "the image, such as linux-image or kernel-core.",
        kernel.paths.at(0), kernel.release);
  }
  for (const auto& part : std::span(packages).subspan(1)) {
    add_part(kernel, part);
  }
  kernel.digest = digest(kernel.digest);
  return kernel;
}

Packages group_packages(const Packages& packages) {
  Packages images;
  std::ranges::copy_if(packages, std::back_inserter(images), has_image);
  std::vector<Packages> groups;
  for (const auto& image : images) {
    groups.push_back({image});
  }
  for (const auto& part : packages) {
    if (has_image(part) || part.modules.empty()) {
      continue;
    }
    bool has_place = false;
    for (auto& group : groups) {
      // An image that has these modules already is another build, and is whole.
      if (belongs_to(part, group[0], images) && !share_a_module(part, group[0])) {
        group.push_back(part);
        has_place = true;
      }
    }
    if (!has_place) {
      groups.push_back({part});
    }
  }
  Packages kernels;
  std::ranges::transform(groups, std::back_inserter(kernels), join_packages);
  return kernels;
}

}  // namespace bootsift

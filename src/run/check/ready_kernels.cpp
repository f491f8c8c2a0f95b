#include "run/check/ready_kernels.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/kernel/image_traits.hpp"
#include "machine/loaders/kernels.hpp"
#include "machine/packages/archive.hpp"
#include "machine/packages/ready_made.hpp"
#include "machine/probes/facts.hpp"

namespace bootsift {
namespace {

enum class Content { archive, build_tree, image, unknown };

/// A download that failed leaves an empty file or a web page, which must not pass for an image.
bool is_named_as_archive(const fs::path& file) {
  return is_one_of(file.extension().string(), {".deb", ".rpm", ".tar", ".tgz"}) ||
         file.stem().extension() == ".tar";
}

Content content_of(const fs::path& path) {
  if (fs::is_directory(path)) {
    return is_build_tree(path) ? Content::build_tree : Content::unknown;
  }
  if (const ImageHeader header = read_image_header(path); header.line_limit || header.is_efi_program) {
    return Content::image;
  }
  if (is_readable(path) && is_archive(path)) {
    return Content::archive;
  }
  if (is_named_as_archive(path)) {
    throw InputError("{} {}", path.string(),
                     is_readable(path) ? "is damaged: it is no .deb, .rpm or tarball. Get it again."
                                       : "cannot be read. Run this with sudo.");
  }
  return Content::unknown;
}

void require_architecture(const KernelContents& contents, const std::string& here) {
  if (!fits_architecture(contents.architecture, here)) {
    throw InputError("{0} is for another architecture: {1}, and this machine is {2}. Get the one for {2}.",
                     contents.paths.at(0), contents.architecture, here);
  }
}

std::string escaped_for_glob(std::string text) {
  for (const std::string special : {"\\", "*", "?", "["}) {
    text = replace_all(text, special, "\\" + special);
  }
  return text;
}

}  // namespace

ReadyKernels::ReadyKernels(const Machine& machine, const Plan& plan, const std::vector<MenuEntry>& entries,
                           const std::string& home_release)
    : machine_(machine),
      origin_(plan.origin),
      installed_(installed_kernels(machine, entries)),
      find_installed_(kernel_finder(machine, entries, home_release, plan.origin.directory)) {}

std::vector<Kernel> ReadyKernels::find(const KernelPattern& pattern) {
  const bool is_one_word = pattern.more_packages.empty() && pattern.modules.empty();
  if (is_one_word && (names_installed(pattern.text) || files_named(pattern.text).empty())) {
    return find_installed_(pattern);
  }
  try {
    return kernels_in(pattern);
  } catch (const InputError& error) {
    throw InputError("{}: {}", pattern.where, error.what());
  }
}

void ReadyKernels::read_ahead(const std::vector<KernelPattern>& patterns) {
  std::vector<fs::path> archives;
  for (const auto& pattern : patterns) {
    if (names_installed(pattern.text)) {
      continue;
    }
    for (const auto& file : files_named(pattern.text)) {
      if (content_of(file) == Content::archive) {
        add_once(archives, file);
      }
    }
  }
  survey(archives);
}

std::vector<fs::path> ReadyKernels::files_named(const std::string& text) const {
  const bool is_in_home = text.starts_with("~/");
  const std::string base = is_in_home ? origin_.env.at("HOME") : origin_.directory;
  const std::string name = is_in_home ? text.substr(2) : text;
  std::vector<fs::path> files{locate(machine_, fs::absolute(name, base))};
  if (!is_present(files[0])) {
    const fs::path pattern = fs::absolute(name, escaped_for_glob(base));
    files = expand_glob(machine_.path(pattern));
    if (files.empty()) {
      files = expand_glob(pattern);
    }
  }
  std::vector<fs::path> distinct;
  for (const auto& file : files) {
    if (const fs::path found = locate(machine_, machine_.name_of(file)); is_present(found)) {
      add_once(distinct, fs::canonical(found));
    }
  }
  return distinct;
}

const KernelContents& ReadyKernels::contents_of(const Kernel& kernel) const {
  return kernels_.at(kernel.ready_made.value().digest);
}

bool ReadyKernels::owns_installed_modules(const Kernel& kernel) const {
  return is_one_of(kernel.image, owners_of_installed_modules_);
}

bool ReadyKernels::names_installed(const std::string& text) const {
  return is_one_of(text, {"running", "latest", "all"}) ||
         std::ranges::any_of(installed_,
                             [&](const Kernel& each) { return matches_glob(text, each.release); });
}

std::vector<fs::path> ReadyKernels::existing_files(const std::string& text) const {
  auto files = files_named(text);
  if (files.empty()) {
    throw InputError("there is no {}. Paths start from the plan's directory.", text);
  }
  return files;
}

std::vector<Kernel> ReadyKernels::kernels_in(const KernelPattern& pattern) {
  if (!pattern.modules.empty()) {
    return {image_with_modules(pattern)};
  }
  if (!pattern.more_packages.empty()) {
    return {kernel_of_list(pattern)};
  }
  const auto files = existing_files(pattern.text);
  if (files.size() == 1) {
    return {kernel_at(files[0])};
  }
  std::vector<Kernel> kernels = kernels_among(files);
  if (kernels.empty()) {
    throw InputError(
        "none of the {} that match '{}' has a kernel. Name a package with an image, such as linux-image or "
        "kernel-core.",
        counted(files.size(), "file"), pattern.text);
  }
  return kernels;
}

std::vector<Kernel> ReadyKernels::kernels_among(const std::vector<fs::path>& files) {
  std::vector<Kernel> kernels;
  std::vector<fs::path> archives;
  for (const auto& file : files) {
    if (const Content content = content_of(file); content == Content::archive) {
      archives.push_back(file);
    } else if (content != Content::unknown) {
      kernels.push_back(kernel_at(file));
    }
  }
  for (const auto& contents : group_packages(survey(archives))) {
    kernels.push_back(admit(contents, Packaging::archives));
  }
  std::ranges::stable_sort(kernels, is_older, [](const Kernel& each) {
    return each.ready_made ? each.ready_made->paths[0] : each.image;
  });
  std::ranges::stable_sort(kernels, is_older, &Kernel::release);
  return kernels;
}

Kernel ReadyKernels::kernel_at(const fs::path& path) {
  const Content content = content_of(path);
  if (content == Content::archive) {
    return admit(join_packages(survey({path})), Packaging::archives);
  }
  if (content == Content::build_tree) {
    return admit(survey_loose_kernel(kernel_in_build_tree(path), path), Packaging::build_tree);
  }
  if (fs::is_directory(path)) {
    throw InputError(
        "{0} is a directory, but no build tree: it has no .config. Name the directory that O= gave, or "
        "packages, as in \"{0}/*.deb\".",
        path.string());
  }
  return find_installed_({.text = machine_.name_of(path).string()}).at(0);
}

Kernel ReadyKernels::kernel_of_list(const KernelPattern& pattern) {
  Strings texts = pattern.more_packages;
  texts.insert(texts.begin(), pattern.text);
  std::vector<fs::path> archives;
  for (const auto& text : texts) {
    for (const auto& file : existing_files(text)) {
      if (content_of(file) != Content::archive) {
        throw InputError("{} is no .deb, .rpm or tarball. A list here holds the packages of one kernel.",
                         file.string());
      }
      add_once(archives, file);
    }
  }
  // Headers are often listed along with the rest.
  std::vector<KernelContents> parts = survey(archives);
  const auto has_nothing = [](const KernelContents& part) { return part.release.empty(); };
  if (!std::ranges::all_of(parts, has_nothing)) {
    std::erase_if(parts, has_nothing);
  }
  return admit(join_packages(parts), Packaging::archives);
}

Kernel ReadyKernels::image_with_modules(const KernelPattern& pattern) {
  const auto images = existing_files(pattern.text);
  if (images.size() > 1 || !pattern.more_packages.empty() || fs::is_directory(images[0]) ||
      content_of(images[0]) == Content::archive) {
    throw InputError("'modules' belongs to one image. A package or a build tree brings its own: remove it.");
  }
  const auto named = existing_files(pattern.modules);
  if (named.size() > 1 || !fs::is_directory(named[0])) {
    throw InputError(
        "'modules' needs one directory, such as the INSTALL_MOD_PATH of `make modules_install`.");
  }
  const fs::path modules = modules_directory_for(images[0], named[0]);
  const LooseKernel loose = kernel_with_modules(images[0], modules);
  const fs::path in_place = machine_.path("/lib/modules/" + loose.release);
  if (!is_present(in_place) || !fs::equivalent(in_place, modules)) {
    return admit(survey_loose_kernel(loose, images[0]), Packaging::image, modules);
  }
  Kernel kernel = kernel_at(images[0]);
  kernel.release = loose.release;
  add_once(owners_of_installed_modules_, kernel.image);
  return kernel;
}

std::vector<KernelContents> ReadyKernels::survey(const std::vector<fs::path>& archives) {
  std::vector<fs::path> unread = archives;
  std::erase_if(unread, [&](const fs::path& archive) { return archives_.contains(archive); });
  for (const auto& contents : survey_archives(unread)) {
    archives_[contents.paths.at(0)] = contents;
  }
  const std::string here = read_architecture(machine_);
  std::vector<KernelContents> all;
  for (const auto& archive : archives) {
    all.push_back(archives_.at(archive));
    require_architecture(all.back(), here);
  }
  return all;
}

Kernel ReadyKernels::admit(const KernelContents& contents, Packaging packaging, const fs::path& modules) {
  require_architecture(contents, read_architecture(machine_));
  kernels_[contents.digest] = contents;
  return {.release = contents.release,
          .ready_made = ReadyMade{packaging, contents.paths, modules.string(), contents.digest}};
}

}  // namespace bootsift

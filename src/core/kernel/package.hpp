#pragma once

#include <functional>
#include <set>

#include "core/base/text.hpp"

namespace bootsift {

/// What a file in a package is to its kernel, going by its path there.
struct PackageFile {
  enum class Kind { other, image, kconfig, in_modules };
  Kind kind = Kind::other;
  /// As the path gives it. An image's may be a flavour, such as "lts".
  std::string release;
  /// Its path below lib/modules/RELEASE, if it lies there.
  std::string among_modules;
};

/// `path` is relative, with no "." or "..". All may lie in one directory of any name.
PackageFile classify_package_file(const std::string& path);

/// Whether the name is that of a module, compressed or not.
bool is_module_name(std::string_view name);

/// Whether it can name a directory in /lib/modules.
bool is_release_name(std::string_view release);

/// What one package, build tree or directory holds of a kernel, or what several hold together.
struct KernelContents {
  /// The files that hold it, that with the image first.
  Strings paths;
  /// Empty if there is neither an image nor a module.
  std::string release;
  /// Of a .deb. It tells two builds of one release apart.
  std::string version;
  /// Empty where it does not show.
  std::string architecture;
  /// Its path inside. Empty if there is none.
  std::string image;
  std::optional<bool> is_signed;
  /// Whether the kconfig builds any module. Nothing if there is no kconfig.
  std::optional<bool> is_modular;
  /// Below lib/modules/RELEASE, without the ending of a compression.
  std::set<std::string> modules;
  std::uint64_t image_bytes = 0;
  std::uint64_t module_bytes = 0;
  /// With all that is not kept.
  std::uint64_t unpacked_bytes = 0;
  std::string digest;
};

/// Gathers the contents of one package from its regular files, in any order. Faults are InputErrors.
class ContentsBuilder {
 public:
  explicit ContentsBuilder(const std::string& path) : contents_{.paths = {path}} {}

  /// `read` gives the file's bytes, and is called for images and kconfigs only.
  void add(const std::string& path, std::uint64_t size, const std::function<std::string()>& read);

  [[nodiscard]] const KernelContents& contents() const { return contents_; }

 private:
  void add_image(const std::string& path, const std::string& named_release, std::string_view bytes);
  void note_release(const std::string& release);

  KernelContents contents_;
};

/// One kernel from all of these packages. An InputError unless they are the parts of exactly one.
KernelContents join_packages(std::vector<KernelContents> packages);

/// A kernel for each image among these packages, with the packages of modules that belong to it. Those that
/// hold neither are passed over. An InputError if modules have no image, or could be either of two's.
std::vector<KernelContents> group_packages(const std::vector<KernelContents>& packages);

}  // namespace bootsift

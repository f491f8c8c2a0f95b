#pragma once

#include "core/kernel/package.hpp"
#include "machine/loaders/menu_entry.hpp"
#include "run/check/proposal.hpp"

namespace bootsift {

/// Finds the kernels that a plan names: installed ones and images, and also packages, tarballs, build trees
/// and images with their modules. It only reads, and reads each archive once.
class ReadyKernels {
 public:
  ReadyKernels(const Machine& machine, const Plan& plan, const std::vector<MenuEntry>& entries,
               const std::string& home_release);

  /// At least one. Files that make no kernel for this machine are an InputError.
  std::vector<Kernel> find(const KernelPattern& pattern);

  /// Reads the archives that these name all at once, which is quicker than one find() after another.
  void read_ahead(const std::vector<KernelPattern>& patterns);

  /// What a path or a glob of the plan stands for.
  [[nodiscard]] std::vector<fs::path> files_named(const std::string& text) const;

  /// Of a ready-made kernel that was found.
  [[nodiscard]] const KernelContents& contents_of(const Kernel& kernel) const;

  /// Whether the plan says of this image that the installed modules of its release are its own.
  [[nodiscard]] bool owns_installed_modules(const Kernel& kernel) const;

  [[nodiscard]] const std::vector<Kernel>& installed() const { return installed_; }

 private:
  [[nodiscard]] bool names_installed(const std::string& text) const;
  [[nodiscard]] std::vector<fs::path> existing_files(const std::string& text) const;
  std::vector<Kernel> kernels_in(const KernelPattern& pattern);
  std::vector<Kernel> kernels_among(const std::vector<fs::path>& files);
  Kernel kernel_at(const fs::path& path);
  Kernel kernel_of_list(const KernelPattern& pattern);
  Kernel image_with_modules(const KernelPattern& pattern);
  std::vector<KernelContents> survey(const std::vector<fs::path>& archives);
  Kernel admit(const KernelContents& contents, Packaging packaging, const fs::path& modules = {});

  const Machine& machine_;
  const Origin& origin_;
  std::vector<Kernel> installed_;
  KernelFinder find_installed_;
  std::map<fs::path, KernelContents> archives_;
  /// By digest.
  std::map<std::string, KernelContents> kernels_;
  Strings owners_of_installed_modules_;
};

}  // namespace bootsift

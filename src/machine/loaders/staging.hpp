#pragma once

#include "machine/loaders/loader.hpp"

namespace bootsift {

/// Puts a trial's files where a loader can read them. Those on the loader's file system stay where they are;
/// others are copied to a directory that no distribution looks in for kernels. The owner may keep files there
/// too, so the copies are listed in a file beside it, and only those are removed.
class Staging {
 public:
  /// `top` is the directory that the loader reads, as the machine names it.
  Staging(const Machine& machine, const fs::path& top, std::string kernel_name = "kernel");

  /// From `top`, with a leading slash.
  struct Paths {
    std::string image;
    Strings initrds;
  };
  [[nodiscard]] Paths paths(const Kernel& kernel) const;

  void inspect(const Kernel& kernel, Findings& findings) const;
  Paths stage(const Kernel& kernel) const;  // NOLINT(modernize-use-nodiscard)
  void clear() const;

  /// For a run of format 1 that is under way, whose copies are on no list.
  void list_existing_copies() const;

 private:
  struct Placement {
    std::string source;
    std::string path;
    bool is_copy = false;
  };
  [[nodiscard]] std::vector<Placement> placements(const Kernel& kernel) const;
  [[nodiscard]] std::string free_path_for(const std::string& name) const;
  [[nodiscard]] fs::path list_file() const { return top_ / ".bootsift-copies"; }
  [[nodiscard]] Strings listed() const;

  Machine machine_;
  fs::path top_;
  std::string kernel_name_;
};

}  // namespace bootsift

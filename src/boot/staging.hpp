#pragma once

#include "boot/loader.hpp"

namespace bootsift {

/// Puts a trial's files where a loader can read them. Those on the loader's file system stay where they are;
/// others are copied to a directory that no distribution looks in for kernels.
class Staging {
 public:
  /// `top` is the directory that the loader reads, as the machine names it.
  Staging(const Machine& machine, const fs::path& top);

  /// From `top`, with a leading slash.
  struct Paths {
    std::string image;
    Strings initrds;
  };
  [[nodiscard]] Paths paths(const Kernel& kernel) const;

  void inspect(const Kernel& kernel, Findings& findings) const;
  Paths stage(const Kernel& kernel) const;  // NOLINT(modernize-use-nodiscard)
  void clear() const;

 private:
  struct Placement {
    std::string source;
    std::string path;
    bool is_copy = false;
  };
  [[nodiscard]] std::vector<Placement> placements(const Kernel& kernel) const;

  Machine machine_;
  fs::path top_;
};

}  // namespace bootsift

#pragma once

#include "system/files.hpp"

namespace bootsift {

/// An exclusive lock between processes, which ends with its holder.
class Lock {
 public:
  /// Nothing if another process holds it.
  static std::optional<Lock> try_take(const fs::path& path);

  /// Asks whoever holds it to stop, kills them if they will not, and takes it.
  static Lock take_over(const fs::path& path);

 private:
  explicit Lock(Descriptor file) : file_(std::move(file)) {}
  Descriptor file_;
};

}  // namespace bootsift

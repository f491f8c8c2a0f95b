#pragma once

#include "core/base/error.hpp"
#include "core/model/build_blame.hpp"

namespace bootsift {

/// A kernel could not be made, which is no fault of bootsift or of this machine's disks.
class BuildFault : public Error {
 public:
  template <typename... Args>
  BuildFault(BuildBlame blame, fmt::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), blame_(blame) {}

  [[nodiscard]] BuildBlame blame() const { return blame_; }

 private:
  BuildBlame blame_;
};

class BuildTimeout : public BuildFault {
 public:
  using BuildFault::BuildFault;
};

}  // namespace bootsift

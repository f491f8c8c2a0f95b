#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>

namespace bootsift {

/// Something failed or was refused. The message names the cause and, where there is one, the way out.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The arguments, the plan or another file that the user wrote is wrong.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A signal asked bootsift to stop. Not a std::exception, so that no error handler mistakes it for a fault.
struct Interrupted {};

/// "cannot ACTION SUBJECT: " and the reason that errno gives.
inline Error system_failure(std::string_view action, std::string_view subject, int code = errno) {
  return Error("cannot {} {}: {}", action, subject, std::generic_category().message(code));
}

}  // namespace bootsift

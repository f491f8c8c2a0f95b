#pragma once

#include <cstdint>
#include <string>

#include "machine/system/descriptor.hpp"
#include "machine/system/process.hpp"

namespace bootsift {

/// One stream of a child, of which only the beginning and the end are kept.
class Capture {
 public:
  Capture(Stream stream, const Command& command);

  /// Reads once, without waiting, and says whether that gave anything.
  bool read();

  /// Takes what the pipe still holds, and gives all that was kept.
  std::string finish();

  Pipe pipe;

 private:
  void drop_middle();

  Stream stream_;
  const Command& command_;
  std::string text_;
  std::uint64_t omitted_ = 0;
};

}  // namespace bootsift

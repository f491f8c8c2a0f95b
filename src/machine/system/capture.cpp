#include "machine/system/capture.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>

namespace bootsift {
namespace {

constexpr std::size_t kept_head = 64 << 10;
constexpr std::size_t kept_tail = 191 << 10;

}  // namespace

Capture::Capture(Stream stream, const Command& command) : stream_(stream), command_(command) {
  ::fcntl(pipe.reader.get(), F_SETFL, O_NONBLOCK);
}

bool Capture::read() {
  if (!pipe.reader) {
    return false;
  }
  std::array<char, 65536> chunk;
  const auto got = ::read(pipe.reader.get(), chunk.data(), chunk.size());
  if (got == 0) {
    pipe.reader.close();
  }
  if (got <= 0) {
    return false;
  }
  text_.append(chunk.data(), got);
  // Not after every read, since each drop moves the whole tail.
  if (text_.size() > 2 * (kept_head + kept_tail)) {
    drop_middle();
  }
  if (command_.on_output) {
    command_.on_output(stream_, {chunk.data(), static_cast<std::size_t>(got)});
  }
  return true;
}

std::string Capture::finish() {
  // A background process could write for ever.
  constexpr int most_reads = 32;
  for (int reads = 0; reads < most_reads; ++reads) {
    if (!read()) {
      break;
    }
  }
  drop_middle();
  if (omitted_ > 0) {
    text_.insert(kept_head, fmt::format("\n[{} bytes left out]\n", omitted_));
  }
  return text_;
}

void Capture::drop_middle() {
  if (text_.size() > kept_head + kept_tail) {
    const std::size_t excess = text_.size() - kept_head - kept_tail;
    text_.erase(kept_head, excess);
    omitted_ += excess;
  }
}

}  // namespace bootsift

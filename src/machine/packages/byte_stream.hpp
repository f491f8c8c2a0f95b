#pragma once

#include <exception>
#include <functional>
#include <memory>

#include "core/base/error.hpp"
#include "machine/system/files.hpp"

struct archive;
struct archive_entry;

namespace bootsift {

/// Gives the next piece, which is valid until the next call, and an empty one at the end.
using ByteStream = std::function<std::string_view()>;

/// What is wrong with the bytes. Whoever knows the file's name adds it.
class DamagedData : public Error {
 public:
  using Error::Error;
};

ByteStream stream_of_file(const fs::path& file);

/// The first `size` bytes, or as many as there are. The stream will still give them.
std::string peek(ByteStream& stream, std::size_t size);

/// Undoes gzip, bzip2, xz, lzma, lzip, lz4 or zstd. Other bytes pass as they are. Checksums come last, so
/// read to the end.
ByteStream decompressed(ByteStream stream);

/// What follows the headers of an .rpm.
ByteStream payload_of_rpm(ByteStream stream);

/// One of libarchive's readers, on a stream. Its failures are DamagedData.
class StreamReader {
 public:
  /// Each of `supports` is an archive_read_support_*(), and lets it read one format or filter.
  StreamReader(ByteStream stream, std::initializer_list<int (*)(archive*)> supports);
  StreamReader(const StreamReader&) = delete;
  StreamReader& operator=(const StreamReader&) = delete;
  ~StreamReader() = default;

  /// Null at the end.
  archive_entry* next_entry();

  /// Of the current entry, as a ByteStream gives it.
  std::string_view next_piece();

  /// At the end: whether the format's closing record was there.
  [[nodiscard]] bool saw_closing_record() const;

  /// Reads what is left of the stream, which makes the layers below check their sums.
  void drain() const;

 private:
  [[noreturn]] void fail() const;

  ByteStream stream_;
  /// What the stream threw, which must not pass through libarchive's C.
  std::exception_ptr thrown_;
  std::string piece_;
  std::unique_ptr<archive, int (*)(archive*)> reader_;
};

}  // namespace bootsift

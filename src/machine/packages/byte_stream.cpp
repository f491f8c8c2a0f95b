#include "machine/packages/byte_stream.hpp"

#include <archive.h>
#include <fcntl.h>
#include <zlib.h>

#include "machine/system/signals.hpp"

namespace bootsift {
namespace {

constexpr std::size_t stream_piece_size = 256 << 10;
constexpr std::string_view gzip_magic = "\x1f\x8b";

/// libarchive's own gzip filter does not check the CRC, so a changed byte would pass.
class CheckedGunzip {
 public:
  explicit CheckedGunzip(ByteStream packed) : packed_(std::move(packed)) {
    constexpr int gzip_format = 16;
    if (inflateInit2(&state_, gzip_format + MAX_WBITS) != Z_OK) {
      throw std::bad_alloc();
    }
  }
  CheckedGunzip(const CheckedGunzip&) = delete;
  CheckedGunzip& operator=(const CheckedGunzip&) = delete;
  ~CheckedGunzip() { inflateEnd(&state_); }

  std::string_view next_piece() {
    state_.next_out = reinterpret_cast<Bytef*>(piece_.data());
    state_.avail_out = stream_piece_size;
    while (state_.avail_out > 0 && has_more()) {
      const int status = inflate(&state_, Z_NO_FLUSH);
      is_between_members_ = status == Z_STREAM_END;
      if (is_between_members_) {
        inflateReset(&state_);
      } else if (status != Z_OK) {
        throw DamagedData("{}", state_.msg != nullptr ? state_.msg : "the gzip data ends early");
      }
    }
    return {piece_.data(), stream_piece_size - state_.avail_out};
  }

 private:
  /// A member may be followed by another, or by zeros that pad the file.
  bool has_more() {
    if (state_.avail_in == 0) {
      input_ = packed_();
      state_.next_in = reinterpret_cast<Bytef*>(input_.data());
      state_.avail_in = static_cast<uInt>(input_.size());
    }
    return !is_between_members_ || (state_.avail_in > 0 && *state_.next_in != 0);
  }

  ByteStream packed_;
  std::string input_;
  std::string piece_ = std::string(stream_piece_size, '\0');
  z_stream state_{};
  bool is_between_members_ = false;
};

ByteStream filtered(ByteStream stream, std::initializer_list<int (*)(archive*)> supports) {
  const auto reader = std::make_shared<StreamReader>(std::move(stream), supports);
  if (reader->next_entry() == nullptr) {
    throw DamagedData("it holds nothing");
  }
  return [reader] { return reader->next_piece(); };
}

}  // namespace

ByteStream stream_of_file(const fs::path& file) {
  return [file, descriptor = std::make_shared<Descriptor>(open_file(file, O_RDONLY)),
          piece = std::string(stream_piece_size, '\0')]() mutable {
    check_for_stop();
    const ssize_t size = ::read(descriptor->get(), piece.data(), piece.size());
    if (size < 0) {
      throw system_failure("read", file.string());
    }
    return std::string_view(piece.data(), static_cast<std::size_t>(size));
  };
}

std::string peek(ByteStream& stream, std::size_t size) {
  std::string head;
  for (bool more = true; more && head.size() < size;) {
    const std::string_view piece = stream();
    head += piece;
    more = !piece.empty();
  }
  stream = [head, is_given = false, rest = std::move(stream)]() mutable {
    return std::exchange(is_given, true) ? rest() : std::string_view(head);
  };
  return head.substr(0, size);
}

ByteStream decompressed(ByteStream stream) {
  if (peek(stream, gzip_magic.size()) == gzip_magic) {
    return [gunzip = std::make_shared<CheckedGunzip>(std::move(stream))] { return gunzip->next_piece(); };
  }
  return filtered(std::move(stream), {archive_read_support_format_raw, archive_read_support_filter_bzip2,
                                      archive_read_support_filter_xz, archive_read_support_filter_lzma,
                                      archive_read_support_filter_lzip, archive_read_support_filter_lz4,
                                      archive_read_support_filter_zstd});
}

ByteStream payload_of_rpm(ByteStream stream) {
  return filtered(std::move(stream), {archive_read_support_format_raw, archive_read_support_filter_rpm});
}

StreamReader::StreamReader(ByteStream stream, std::initializer_list<int (*)(archive*)> supports)
    : stream_(std::move(stream)),
      piece_(stream_piece_size, '\0'),
      reader_(archive_read_new(), archive_read_free) {
  for (const auto support : supports) {
    support(reader_.get());
  }
  const auto feed = [](archive* /*reader*/, void* self, const void** bytes) -> la_ssize_t {
    auto& owner = *static_cast<StreamReader*>(self);
    try {
      const std::string_view piece = owner.stream_();
      *bytes = piece.data();
      return static_cast<la_ssize_t>(piece.size());
    } catch (...) {
      owner.thrown_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  };
  if (archive_read_open(reader_.get(), this, nullptr, feed, nullptr) != ARCHIVE_OK) {
    fail();
  }
}

archive_entry* StreamReader::next_entry() {
  archive_entry* entry = nullptr;
  const int status = archive_read_next_header(reader_.get(), &entry);
  // A name that is not ASCII draws a warning, and comes as it was stored.
  if (thrown_ || (status != ARCHIVE_OK && status != ARCHIVE_WARN && status != ARCHIVE_EOF)) {
    fail();
  }
  return status == ARCHIVE_EOF ? nullptr : entry;
}

std::string_view StreamReader::next_piece() {
  const la_ssize_t size = archive_read_data(reader_.get(), piece_.data(), piece_.size());
  if (thrown_ || size < 0) {
    fail();
  }
  return {piece_.data(), static_cast<std::size_t>(size)};
}

bool StreamReader::saw_closing_record() const {
  return archive_filter_bytes(reader_.get(), 0) > archive_read_header_position(reader_.get());
}

void StreamReader::drain() const {
  while (!stream_().empty()) {
  }
}

void StreamReader::fail() const {
  if (thrown_) {
    std::rethrow_exception(thrown_);
  }
  const char* const reason = archive_error_string(reader_.get());
  throw DamagedData("{}", reason != nullptr ? reason : "it ends early");
}

}  // namespace bootsift

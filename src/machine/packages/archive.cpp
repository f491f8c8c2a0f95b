#include "machine/packages/archive.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <climits>

namespace bootsift {
namespace {

using Visitor = std::function<bool(const ArchivedFile&)>;

constexpr std::string_view deb_magic = "!<arch>\ndebian-binary";
constexpr std::string_view rpm_magic = "\xed\xab\xee\xdb";
constexpr std::uint64_t most_unpacked_bytes = most_unpacked_gibibytes << 30U;

std::string text_or_nothing(const char* text) { return text != nullptr ? text : ""; }

/// Holds each entry of one archive against the limits, and against those before it.
class EntryGuard {
 public:
  explicit EntryGuard(const fs::path& archive) : archive_(archive.string()) {}

  /// Nothing for an entry that is no regular file.
  std::optional<ArchivedFile> admit(archive_entry* entry) {
    const std::string path = inner_path(text_or_nothing(archive_entry_pathname(entry)));
    const auto size = static_cast<std::uint64_t>(std::max<la_int64_t>(archive_entry_size(entry), 0));
    count(size);
    const char* const target = archive_entry_hardlink(entry);
    const auto type = target != nullptr ? AE_IFREG : archive_entry_filetype(entry);
    const std::string same_as = target != nullptr ? inner_path(target) : "";
    if (target != nullptr && type_of(same_as) != AE_IFREG) {
      throw leaving(fmt::format("{} is a hard link to {}, which is none of its files", path, target));
    }
    note(path, type);
    if (type != AE_IFREG || (target != nullptr && same_as == path)) {
      return std::nullopt;
    }
    return ArchivedFile{path, size, (archive_entry_perm(entry) & S_IXUSR) != 0, same_as};
  }

 private:
  [[nodiscard]] InputError leaving(const std::string& how) const {
    return InputError("{} has a path that leaves it: {}. Pack it again, with relative paths.", archive_,
                      printable(how));
  }

  [[nodiscard]] std::string inner_path(const std::string& name) const {
    Strings parts = split(name, "/");
    if (name.starts_with('/') || is_one_of("..", parts)) {
      throw leaving(name);
    }
    std::erase(parts, ".");
    return join(parts, "/");
  }

  void count(std::uint64_t size) {
    bytes_ += size;
    if (bytes_ > most_unpacked_bytes || ++entries_ > most_archive_entries) {
      throw InputError("{} unpacks to more than the limit of {} GiB or {} files. Pack only the kernel.",
                       archive_, most_unpacked_gibibytes, most_archive_entries);
    }
  }

  [[nodiscard]] mode_t type_of(const std::string& path) const {
    const auto found = types_.find(path);
    return found != types_.end() ? found->second : 0;
  }

  void note(const std::string& path, mode_t type) {
    const auto is_too_long = [](const std::string& name) { return name.size() > NAME_MAX; };
    // Half is left for the directory that it is unpacked into.
    if (path.size() > PATH_MAX / 2 || std::ranges::any_of(split(path, "/"), is_too_long)) {
      throw DamagedData("a path in it is too long to unpack");
    }
    for (auto slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
      note_one(path.substr(0, slash), AE_IFDIR, path);
    }
    note_one(path, type, path);
  }

  void note_one(const std::string& name, mode_t type, const std::string& path) {
    const mode_t earlier = types_.emplace(name, type).first->second;
    if (earlier != type && (earlier == AE_IFLNK || type == AE_IFLNK)) {
      throw leaving(fmt::format("{} goes through the link {}", path, name));
    }
    if (earlier != type) {
      throw DamagedData("'{}' is in it as two kinds of file", printable(name));
    }
  }

  std::string archive_;
  std::map<std::string, mode_t> types_{{"", AE_IFDIR}};
  std::uint64_t bytes_ = 0;
  std::size_t entries_ = 0;
};

/// Bounds the time that padding can take, which no entry accounts for.
ByteStream within_limit(ByteStream stream) {
  return [stream = std::move(stream), total = std::uint64_t{0}]() mutable {
    const std::string_view piece = stream();
    total += piece.size();
    if (total > 2 * most_unpacked_bytes) {
      throw DamagedData("it does not end");
    }
    return piece;
  };
}

/// Returns whether it went on to the end.
bool read_entries(const fs::path& archive, ByteStream packed, const Visitor& visit) {
  StreamReader reader(within_limit(decompressed(std::move(packed))),
                      {archive_read_support_format_tar, archive_read_support_format_cpio});
  EntryGuard guard(archive);
  while (archive_entry* const entry = reader.next_entry()) {
    if (auto file = guard.admit(entry)) {
      file->bytes = [&reader] { return reader.next_piece(); };
      if (!visit(*file)) {
        return false;
      }
    }
  }
  if (!reader.saw_closing_record()) {
    throw DamagedData("it ends early");
  }
  reader.drain();
  return true;
}

std::string version_in_control(const std::string& control) {
  constexpr std::string_view field = "Version:";
  for (const auto& line : split(control, "\n")) {
    if (line.starts_with(field)) {
      return trim(line.substr(field.size()));
    }
  }
  return "";
}

/// The members are those of deb(5).
std::string read_deb(const fs::path& archive, ByteStream stream, const Visitor& visit) {
  StreamReader members(std::move(stream), {archive_read_support_format_ar});
  const ByteStream member = [&members] { return members.next_piece(); };
  std::string version;
  while (archive_entry* const entry = members.next_entry()) {
    const std::string name = text_or_nothing(archive_entry_pathname(entry));
    if (name.starts_with("control.tar")) {
      read_entries(archive, member, [&](const ArchivedFile& file) {
        if (file.path == "control") {
          version = version_in_control(whole_of(file.bytes));
        }
        return true;
      });
    } else if (name.starts_with("data.tar")) {
      read_entries(archive, member, visit);
      return version;
    }
  }
  throw DamagedData("it has no data.tar");
}

void write_stream(const fs::path& file, int flags, const ByteStream& bytes, bool is_executable) {
  const Descriptor output = open_file(file, O_WRONLY | O_NOFOLLOW | flags, 0600);
  for (std::string_view piece = bytes(); !piece.empty(); piece = bytes()) {
    write_all(output, piece, file);
  }
  if (::fchmod(output.get(), is_executable ? 0755 : 0644) != 0) {
    throw system_failure("set the mode of", file.string());
  }
}

void make_room_for(const fs::path& file) {
  if (!is_present(file.parent_path())) {
    make_directory(file.parent_path());
  }
  fs::remove(file);
}

}  // namespace

bool is_archive(const fs::path& file) {
  constexpr std::size_t tar_magic_offset = 257;
  constexpr std::string_view tar_magic = "ustar";
  ByteStream stream = stream_of_file(file);
  const std::string head = peek(stream, deb_magic.size());
  if (head.empty() || head == deb_magic || head.starts_with(rpm_magic)) {
    return !head.empty();
  }
  try {
    stream = decompressed(std::move(stream));
    return peek(stream, tar_magic_offset + tar_magic.size()).ends_with(tar_magic);
  } catch (const DamagedData&) {
    return true;
  }
}

std::string read_archive(const fs::path& archive, const Visitor& visit) {
  try {
    ByteStream stream = stream_of_file(archive);
    const std::string head = peek(stream, deb_magic.size());
    if (head == deb_magic) {
      return read_deb(archive, std::move(stream), visit);
    }
    // Its lead has 4 for a version, and its files are in a cpio of rpm's own that libarchive does not read.
    if (head.starts_with(std::string(rpm_magic) + '\4')) {
      throw InputError(
          "{0} is in format 6 of RPM. Convert it with `rpm2archive {0} >kernel.tgz`, and name that.",
          archive.string());
    }
    read_entries(archive, head.starts_with(rpm_magic) ? payload_of_rpm(stream) : stream, visit);
    return "";
  } catch (const DamagedData& damage) {
    throw InputError("{} is damaged or cut short ({}). Get it again.", archive.string(), trim(damage.what()));
  }
}

void unpack_archive(const fs::path& archive, const fs::path& directory) {
  read_archive(archive, [&](const ArchivedFile& file) {
    const fs::path place = directory / file.path;
    if (file.same_as.empty()) {
      write_unpacked_file(place, file.bytes, file.is_executable);
      return true;
    }
    make_room_for(place);
    fs::create_hard_link(directory / file.same_as, place);
    if (file.size > 0) {
      write_stream(place, O_TRUNC, file.bytes, file.is_executable);
    }
    return true;
  });
}

void write_unpacked_file(const fs::path& file, const ByteStream& bytes, bool is_executable) {
  make_room_for(file);
  write_stream(file, O_CREAT | O_EXCL, bytes, is_executable);
}

std::string whole_of(const ByteStream& bytes) {
  constexpr std::size_t limit = 256 * mebibyte;
  std::string whole;
  for (std::string_view piece = bytes(); !piece.empty(); piece = bytes()) {
    whole += piece;
    if (whole.size() > limit) {
      throw DamagedData("an image or a text in it is over {} MiB", limit / mebibyte);
    }
  }
  return whole;
}

}  // namespace bootsift

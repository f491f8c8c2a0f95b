#include "core/kernel/image.hpp"

#include <zlib.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/kernel/bytes.hpp"

namespace bootsift {
namespace {

constexpr std::size_t head_size = 1024;
constexpr std::size_t piece_size = 64 << 10;
constexpr std::size_t longest_release = 64;
/// Several times as far as any kernel's banner lies. It bounds the time that a wrong file can take.
constexpr std::uint64_t search_limit = 128 << 20;
/// COMMAND_LINE_SIZE, less the final zero. No header states it.
constexpr std::size_t arm64_line_limit = 2047;

std::string up_to_zero(std::string_view bytes) { return std::string(bytes.substr(0, bytes.find('\0'))); }

std::string leading_release(std::string_view bytes) {
  const std::string_view text = bytes.substr(0, longest_release);
  return {text.begin(), std::ranges::find_if(text, [](char c) { return c <= ' ' || c > '~' || c == '/'; })};
}

struct Extent {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
};

ImageReader part_of(const ImageReader& image, Extent part) {
  return [&image, part](std::uint64_t offset, std::size_t size) {
    const std::uint64_t left = part.size - std::min(offset, part.size);
    return image(part.start + offset, static_cast<std::size_t>(std::min<std::uint64_t>(size, left)));
  };
}

/// Gives an image's content a piece at a time, and an empty piece at its end.
using Pieces = std::function<std::string()>;

Pieces plain_pieces(const ImageReader& image) {
  return [&image, offset = std::uint64_t{0}]() mutable {
    std::string piece = offset < search_limit ? image(offset, piece_size) : "";
    offset += piece.size();
    return piece;
  };
}

/// Unpacks no more than is asked for. Damaged data ends early.
class Gunzip {
 public:
  explicit Gunzip(const ImageReader& image) : packed_(plain_pieces(image)) {
    constexpr int gzip_format = 16;
    status_ = inflateInit2(&stream_, gzip_format + MAX_WBITS);
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  std::string operator()() {
    std::string piece(piece_size, '\0');
    stream_.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream_.avail_out = piece_size;
    while (status_ == Z_OK && stream_.avail_out > 0 && stream_.total_out < search_limit) {
      if (stream_.avail_in == 0) {
        input_ = packed_();
        stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
        stream_.avail_in = static_cast<uInt>(input_.size());
      }
      status_ = inflate(&stream_, Z_NO_FLUSH);
    }
    piece.resize(piece_size - stream_.avail_out);
    return piece;
  }

 private:
  Pieces packed_;
  std::string input_;
  z_stream stream_{};
  int status_ = Z_OK;
};

/// The X of "Linux version X (user@host)", which follows all of the kernel's code.
std::string release_in_banner(const Pieces& next, std::string text = "") {
  constexpr std::string_view opening = "Linux version ";
  constexpr std::size_t overlap = opening.size() + longest_release + 2;
  for (bool more = true; more;) {
    const std::string piece = next();
    more = !piece.empty();
    text += piece;
    for (auto at = text.find(opening); at != std::string::npos; at = text.find(opening, at + 1)) {
      const std::string_view rest = std::string_view(text).substr(at + opening.size());
      std::string release = leading_release(rest);
      // Drivers have messages that begin the same way.
      if (!release.empty() && release[0] >= '0' && release[0] <= '9' &&
          rest.substr(release.size()).starts_with(" (")) {
        return release;
      }
    }
    text.erase(0, text.size() - std::min(text.size(), overlap));
  }
  return "";
}

/// The parts of a PE file, which is the format of EFI programs.
struct EfiProgram {
  bool is_for_arm64 = false;
  /// By name; the first where several have one name.
  std::map<std::string, Extent> sections;
  std::uint64_t end = 0;
};

std::optional<EfiProgram> parse_efi_program(const ImageReader& image, std::string_view head) {
  constexpr std::size_t header_size = 24;
  constexpr std::size_t row_size = 40;
  const std::uint64_t start = little_endian(head, 0x3c, 4);
  const std::string header = head.starts_with("MZ") ? image(start, header_size) : "";
  if (header.size() < header_size || !header.starts_with(std::string_view("PE\0\0", 4))) {
    return std::nullopt;
  }
  EfiProgram program{.is_for_arm64 = little_endian(header, 4, 2) == 0xaa64};
  const std::string table = image(start + header_size + little_endian(header, 20, 2),
                                  static_cast<std::size_t>(little_endian(header, 6, 2)) * row_size);
  for (std::size_t row = 0; row + row_size <= table.size(); row += row_size) {
    // The size in the file is rounded up, and the size in memory can include zeros that are not stored.
    const Extent extent{little_endian(table, row + 20, 4),
                        std::min(little_endian(table, row + 8, 4), little_endian(table, row + 16, 4))};
    program.sections.emplace(up_to_zero(bytes_at(table, row, 8)), extent);
    program.end = std::max(program.end, extent.size == 0 ? 0 : extent.start + extent.size);
  }
  return program;
}

// The offsets are those of the kernel's Documentation/arch/x86/boot.rst.
bool is_x86_image(std::string_view head) {
  return head.size() >= 0x240 && head.substr(0x202, 4) == "HdrS" && little_endian(head, 0x206, 2) >= 0x206;
}

ImageHeader x86_header(const ImageReader& image, std::string_view head) {
  constexpr std::size_t sector = 512;
  const auto version_offset = little_endian(head, 0x20e, 2);
  const auto setup_sectors = little_endian(head, 0x1f1, 1);
  const auto paragraphs = little_endian(head, 0x1f4, 4);
  return {
      .release = version_offset == 0 ? "" : leading_release(image(version_offset + sector, longest_release)),
      .line_limit = static_cast<std::size_t>(little_endian(head, 0x238, 4)),
      // The last 16-byte paragraph need not be full.
      .least_size = (setup_sectors + 1) * sector + paragraphs * 16 - 15};
}

// Documentation/arch/arm64/booting.rst.
bool is_arm64_image(std::string_view head) { return bytes_at(head, 0x38, 4) == "ARM\x64"; }

ImageHeader gzipped_header(const ImageReader& image) {
  Gunzip unpacked(image);
  std::string head = unpacked();
  if (!is_arm64_image(head)) {
    return {};
  }
  return {.release = release_in_banner(std::ref(unpacked), std::move(head)),
          .line_limit = arm64_line_limit,
          .is_efi_program = false};
}

// The kernel's drivers/firmware/efi/libstub/zboot-header.S.
ImageHeader zboot_header(const ImageReader& image, std::string_view head, const EfiProgram& program) {
  const Extent payload{little_endian(head, 8, 4), little_endian(head, 12, 4)};
  return {.release = gzipped_header(part_of(image, payload)).release,
          .line_limit = program.is_for_arm64 ? std::optional(arm64_line_limit) : std::nullopt,
          .least_size = payload.start + payload.size,
          .is_efi_program = true};
}

/// Any image but a unified one.
ImageHeader bare_header(const ImageReader& image) {
  const std::string head = image(0, head_size);
  const auto program = parse_efi_program(image, head);
  if (is_x86_image(head)) {
    ImageHeader header = x86_header(image, head);
    header.is_efi_program = program.has_value();
    return header;
  }
  if (is_arm64_image(head)) {
    return {.release = release_in_banner(plain_pieces(image)),
            .line_limit = arm64_line_limit,
            .least_size = program ? program->end : 0,
            .is_efi_program = program.has_value()};
  }
  if (program) {
    return bytes_at(head, 4, 4) == "zimg" ? zboot_header(image, head, *program)
                                          : ImageHeader{.is_efi_program = true};
  }
  return head.starts_with("\x1f\x8b") ? gzipped_header(image) : ImageHeader{};
}

// The sections are those of systemd-stub(7).
ImageHeader unified_header(const ImageReader& image, const EfiProgram& program) {
  const auto text_of = [&](const std::string& name) -> std::optional<std::string> {
    const auto section = program.sections.find(name);
    if (section == program.sections.end()) {
      return std::nullopt;
    }
    return trim(up_to_zero(part_of(image, section->second)(0, piece_size)));
  };
  const std::string stated = leading_release(text_of(".uname").value_or(""));
  Extent kernel = program.sections.at(".linux");
  if (!stated.empty()) {
    // That spares the search for the banner.
    kernel.size = std::min<std::uint64_t>(kernel.size, piece_size);
  }
  const ImageHeader inner = bare_header(part_of(image, kernel));
  // Ubuntu's arm64 kernels come in a stub that only picks a device tree, and leaves the rest to the loader.
  const auto has = [&](const char* name) { return program.sections.contains(name); };
  const bool is_wrapper = (has(".dtbauto") || has(".hwids")) && !has(".initrd") && !has(".cmdline");
  return {.release = stated.empty() ? inner.release : stated,
          .line_limit = inner.line_limit,
          .least_size = program.end,
          .is_efi_program = true,
          .is_unified = !is_wrapper,
          .built_in_line = text_of(".cmdline")};
}

}  // namespace

ImageHeader parse_image_header(const ImageReader& image) {
  const auto program = parse_efi_program(image, image(0, head_size));
  return program && program->sections.contains(".linux") ? unified_header(image, *program)
                                                         : bare_header(image);
}

ImageHeader parse_image_header(std::string_view bytes) {
  return parse_image_header([bytes](std::uint64_t offset, std::size_t size) {
    return offset < bytes.size() ? std::string(bytes.substr(static_cast<std::size_t>(offset), size)) : "";
  });
}

}  // namespace bootsift

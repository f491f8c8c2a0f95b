#include "core/kernel/image.hpp"

#include <zlib.h>

#include <vector>

#include "test.hpp"

using namespace bootsift;

namespace {

using Sections = std::vector<std::pair<std::string, std::string>>;

void put(std::string& image, std::size_t offset, std::size_t value, std::size_t size = 4) {
  for (std::size_t i = 0; i < size; ++i) {
    image.at(offset + i) = static_cast<char>(value >> (8 * i));
  }
}

/// Each section is padded in the file, as a linker pads it.
std::string efi_program(const Sections& sections, std::size_t machine = 0x8664) {
  std::string image(0x400, '\0');
  image.replace(0, 2, "MZ").replace(0x40, 2, "PE");
  put(image, 0x3c, 0x40);
  put(image, 0x44, machine, 2);
  put(image, 0x46, sections.size(), 2);
  put(image, 0x54, 0x10, 2);
  std::size_t row = 0x68;
  for (const auto& [name, content] : sections) {
    image.replace(row, name.size(), name);
    put(image, row + 8, content.size());
    put(image, row + 16, content.size() + 3);
    put(image, row + 20, image.size());
    image += content + "pad";
    row += 40;
  }
  return image;
}

std::string x86_image(std::string image = std::string(0x400, '\0')) {
  image.replace(0x202, 6, "HdrS\x0f\x02").replace(0x300, 13, "6.1.0-686 (a)");
  put(image, 0x20e, 0x100, 2);
  put(image, 0x238, 255);
  return image;
}

const std::string banner = "Linux version 6.1.0-arm64 (a@b) (gcc) #1 SMP\n";

std::string arm64_image(const std::string& body) { return std::string(0x38, '\0') + "ARM\x64" + body; }

std::string gzipped(std::string bytes) {
  z_stream stream{};
  REQUIRE(deflateInit2(&stream, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK);
  std::string packed(bytes.size() + 1024, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END);
  deflateEnd(&stream);
  return packed.substr(0, stream.total_out);
}

std::string zboot_image(const std::string& payload) {
  std::string image = efi_program({{".text", payload}}, 0xaa64).replace(4, 4, "zimg");
  put(image, 8, 0x400);
  put(image, 12, payload.size());
  return image;
}

/// How many bytes parsing the image reads.
std::size_t cost_of(const std::string& image) {
  std::size_t total = 0;
  parse_image_header([&](std::uint64_t offset, std::size_t size) {
    std::string bytes = offset < image.size() ? image.substr(static_cast<std::size_t>(offset), size) : "";
    total += bytes.size();
    return bytes;
  });
  return total;
}

}  // namespace

TEST_CASE("only a known format says whether firmware can start it") {
  CHECK(parse_image_header(x86_image(efi_program({}))).is_efi_program == true);
  CHECK(parse_image_header(x86_image()).is_efi_program == false);
  CHECK(parse_image_header(arm64_image(banner)).is_efi_program == false);
  CHECK(parse_image_header(gzipped(arm64_image(banner))).is_efi_program == false);
  for (const std::string& other : {std::string(), std::string("MZ"), banner, gzipped(banner)}) {
    const ImageHeader header = parse_image_header(other);
    CHECK((header.release.empty() && !header.is_efi_program && !header.line_limit && !header.is_unified));
  }
}

TEST_CASE("an arm64 release is found wherever the pieces are cut") {
  for (std::size_t gap = 65536 - 120; gap < 65536; gap += 3) {
    const std::string image = arm64_image(std::string(gap, 'x') + banner);
    CHECK(parse_image_header(image).release == "6.1.0-arm64");
    CHECK(parse_image_header(gzipped(image)).release == "6.1.0-arm64");
  }
}

TEST_CASE("a message that begins like the banner is passed over") {
  const std::string decoys = "Linux version %s (%s)\nLinux version 2.4 or later\nLinux version 1/x (";
  CHECK(parse_image_header(arm64_image(decoys)).release.empty());
  CHECK(parse_image_header(arm64_image(decoys + banner)).release == "6.1.0-arm64");
}

TEST_CASE("an arm64 image with an EFI stub states its size") {
  const std::string image = efi_program({{".text", banner}}, 0xaa64).replace(0x38, 4, "ARM\x64");
  const ImageHeader header = parse_image_header(image);
  CHECK(header.is_efi_program == true);
  CHECK(header.line_limit == std::size_t{2047});
  CHECK(header.least_size == 0x400 + banner.size());
}

TEST_CASE("a zboot image gives its release only if it is gzipped") {
  const std::string payload = gzipped(arm64_image(banner));
  const ImageHeader header = parse_image_header(zboot_image(payload));
  CHECK(header.release == "6.1.0-arm64");
  CHECK(header.least_size == 0x400 + payload.size());
  const ImageHeader zstd = parse_image_header(zboot_image("\x28\xb5\x2f\xfd" + banner));
  CHECK(zstd.release.empty());
  CHECK(zstd.is_efi_program == true);
  CHECK(zstd.line_limit == std::size_t{2047});
}

TEST_CASE("a gzipped image that is cut short gives the whole release or none") {
  const std::string image = gzipped(arm64_image(banner));
  for (std::size_t size = 0; size < image.size(); ++size) {
    const std::string release = parse_image_header(image.substr(0, size)).release;
    CHECK((release.empty() || release == "6.1.0-arm64"));
  }
}

TEST_CASE("a unified image gives its line, and the release of .uname or of its kernel") {
  const std::string image = efi_program({{".cmdline", "ro quiet\n"}, {".linux", x86_image()}});
  const ImageHeader header = parse_image_header(image);
  CHECK((header.is_unified && header.is_efi_program == true));
  CHECK(header.built_in_line == "ro quiet");
  CHECK(header.release == "6.1.0-686");
  CHECK(header.line_limit == std::size_t{255});
  CHECK(header.least_size == image.size() - 3);

  const ImageHeader named = parse_image_header(efi_program({{".linux", x86_image()}, {".uname", "7.0\n"}}));
  CHECK(named.release == "7.0");
  CHECK(named.line_limit == std::size_t{255});
  CHECK_FALSE(named.built_in_line);

  const std::string zboot = zboot_image(gzipped(arm64_image(banner)));
  CHECK(parse_image_header(efi_program({{".linux", zboot}})).release == "6.1.0-arm64");
  CHECK_FALSE(parse_image_header(efi_program({{".cmdline", "ro"}})).is_unified);
}

TEST_CASE("an image is read no further than it must be") {
  const std::string bulk(4 << 20, 'x');
  CHECK(cost_of(x86_image() + bulk) < 4096);
  CHECK(cost_of(efi_program({{".initrd", bulk}, {".linux", x86_image() + bulk}})) < 4096);
  CHECK(cost_of(arm64_image(banner + bulk)) < 100'000);
  CHECK(cost_of(efi_program({{".uname", "7.0"}, {".linux", arm64_image(bulk + banner)}})) < 100'000);
}

TEST_CASE("the search for a banner ends, though the image does not") {
  const ImageHeader header = parse_image_header([](std::uint64_t offset, std::size_t size) {
    return offset == 0 ? arm64_image("") : std::string(size, 'x');
  });
  CHECK(header.release.empty());
}

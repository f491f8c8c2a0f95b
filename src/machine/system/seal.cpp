#include "machine/system/seal.hpp"

#include "core/base/text.hpp"

namespace bootsift {
namespace {

constexpr std::string_view seal_opening = "# bootsift made this file, and removes it unless it is changed: ";

}  // namespace

std::string sealed(const std::string& text) { return text + std::string(seal_opening) + digest(text) + "\n"; }

bool is_sealed(const fs::path& file) {
  if (!is_readable(file) || fs::is_symlink(file)) {
    return false;
  }
  const std::string text = read_file(file);
  return text == sealed(text.substr(0, text.rfind(seal_opening)));
}

}  // namespace bootsift

#include "core/base/error.hpp"
#include "fuzz.hpp"
#include "machine/loaders/grub/grub_env.hpp"

using namespace bootsift;

/// The input is the block's content and, after any NUL, a value to store in it.
void fuzz(const std::string& input) {
  parse_grub_env(input);
  const auto nul = input.find('\0');
  const std::string value = nul == std::string::npos ? "1" : input.substr(nul + 1);
  const std::string block = empty_grub_env(input.substr(0, nul));
  Variables expected = parse_grub_env(block).value();

  expected.erase("next");
  require(parse_grub_env(with_grub_variable(block, "next", std::nullopt)) == expected,
          "removing a variable always fits, and changes no other");
  std::string changed;
  try {
    changed = with_grub_variable(block, "next", value);
  } catch (const Error&) {
    require(input.size() > block.size() / 3, "only a crowded block is full");
    return;
  }
  expected["next"] = value;
  require(changed.size() == block.size(), "the block keeps its size");
  require(parse_grub_env(changed) == expected, "a value reads back, and changes no other");
}

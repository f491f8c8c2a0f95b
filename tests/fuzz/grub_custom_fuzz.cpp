#include "core/base/embedded.hpp"
#include "fuzz.hpp"
#include "machine/loaders/grub/grub_text.hpp"

using namespace bootsift;

void fuzz(const std::string& input) {
  const std::string_view block = embedded_files().at("grub/custom.cfg");
  const auto owners = without_bootsift_block(input);
  const std::string armed = with_bootsift_block(input, block);
  require(contains(input, "### BEGIN bootsift ###") || owners == input, "a file with no block is left alone");
  require(armed.starts_with(owners.value_or("")) && armed.ends_with(block), "the block goes at the end");
  require(without_bootsift_block(armed) == owners, "removal gives back the owner's bytes");
  require(with_bootsift_block(armed, block) == armed, "arming twice is arming once");
  require(without_bootsift_block(armed + "set later=1\n").value().ends_with("set later=1\n"),
          "lines that the owner adds after the block are kept");
}

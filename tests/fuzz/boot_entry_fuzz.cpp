#include "fuzz.hpp"
#include "machine/adopt/default_text.hpp"
#include "machine/loaders/bls_entry.hpp"
#include "machine/loaders/grub/grub_menu.hpp"

using namespace bootsift;

void fuzz(const std::string& input) {
  const GrubMenu menu = evaluate_grub_menu(
      "blscfg\nset last=1", {},
      {{"blscfg", {bls_as_grub_script("odd", input), bls_as_grub_script("sound", "linux /a")}}});
  require(!menu.items.empty() && menu.items.back().id == "sound", "one entry file cannot hide the next");
  require(menu.variables.contains("last"), "nor the rest of grub.cfg");

  require(edit_bls_options(input, {}, "") == input, "an entry with nothing to change keeps its bytes");
  require(edit_grub_defaults({input}, {}, "GRUB_CMDLINE_LINUX") == Strings{input},
          "and so does /etc/default/grub");
  const FlagEdit edit{.varied = {"pti=on"}, .added = {"pti=on"}};
  require(contains(edit_bls_options(input, edit, "pti=on"), "pti=on"), "an entry gets the flag");
  require(contains(edit_grub_defaults({input}, edit, "GRUB_CMDLINE_LINUX")[0], "pti=on"),
          "and so do the defaults");
}

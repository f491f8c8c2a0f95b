#include <algorithm>

#include "fuzz.hpp"
#include "machine/loaders/grub/grub_menu.hpp"
#include "machine/loaders/grub/grub_text.hpp"

using namespace bootsift;

void fuzz(const std::string& input) {
  const GrubMenu menu = evaluate_grub_menu(input, {{"saved_entry", "1>0"}});
  for (std::size_t index = 0; index < menu.items.size(); ++index) {
    const auto parent = menu.items[index].parent;
    require(!parent || *parent < index, "an item follows its submenu");
  }
  const auto chosen = default_grub_item(menu);
  require(!chosen || !menu.items.at(*chosen).is_submenu, "the default is an entry");

  Strings command{"linux", "/vmlinuz"};
  const Words line = parse_words(input);
  command.insert(command.end(), line.begin(), line.end());
  const GrubMenu trial =
      evaluate_grub_menu(grub_trial_entry({}, "/vmlinuz", {"/initrd"}, line, "reboot"), {});
  require(trial.items.size() == 1 && default_grub_item(trial) == 0, "a trial is one entry, and the default");
  require(std::ranges::count(trial.items[0].commands, command) == 1, "a trial's entry holds its line intact");
}

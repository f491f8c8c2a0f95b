#include "machine/loaders/grub/grub_text.hpp"

#include "core/base/embedded.hpp"
#include "machine/loaders/grub/grub_script.hpp"

namespace bootsift {

std::string grub_block(std::string_view choice) {
  return fill_template(embedded_files().at("grub/custom.cfg"), {{"CHOICE", std::string(choice)}});
}

// The block follows a newline of its own exactly when the file existed, which is all that removal needs to
// know.
std::string with_bootsift_block(const std::optional<std::string>& custom, std::string_view block) {
  const auto owners = without_bootsift_block(custom);
  return (owners ? *owners + "\n" : "").append(block);
}

std::optional<std::string> without_bootsift_block(const std::optional<std::string>& custom) {
  constexpr std::string_view first_line = "### BEGIN bootsift ###\n";
  constexpr std::string_view last_line = "### END bootsift ###\n";
  if (!custom) {
    return custom;
  }
  // Editing by hand can leave either mark without its partner.
  const auto last_end = custom->rfind(last_line);
  const auto begin = custom->rfind(first_line, last_end);
  if (last_end == std::string::npos || begin == std::string::npos) {
    return custom;
  }
  const auto end = custom->find(last_line, begin);
  std::string before = custom->substr(0, begin);
  const std::string after = custom->substr(end + last_line.size());
  if (before.empty() && after.empty()) {
    return std::nullopt;
  }
  if (before == "\n" || before.ends_with("\n\n") || (after.empty() && before.ends_with('\n'))) {
    before.pop_back();
  }
  return before + after;
}

std::string grub_trial_entry(const GrubStyle& style, const std::string& image, const Strings& initrds,
                             const Words& line, const std::string& on_failure) {
  std::string prelude;
  for (const auto& command : style.prelude) {
    prelude += "  " + format_grub_command(command) + "\n";
  }
  const auto command = [](Strings words, const Strings& rest) {
    words.insert(words.end(), rest.begin(), rest.end());
    return format_grub_command(words);
  };
  // `true` is in a module that Secure Boot may not load; a test is always there.
  return fill_template(
      embedded_files().at("grub/bootsift.cfg"),
      {{"PRELUDE", prelude},
       {"FAILURE", on_failure},
       {"LINUX", command({style.linux_command, image}, line)},
       {"INITRD", initrds.empty() ? "[ -n no-initrd ]" : command({style.initrd_command}, initrds)}});
}

bool passes_through_grub(std::string_view word) {
  return word.find_first_of("\\'\"\t") == std::string_view::npos;
}

}  // namespace bootsift

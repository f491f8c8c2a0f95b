#include "machine/kbuild/patch_series.hpp"

#include "machine/kbuild/git.hpp"
#include "machine/system/scratch_directory.hpp"

namespace bootsift {
namespace {

bool is_mail(std::string_view text) {
  const std::string_view head = text.substr(0, std::min(text.find("\n\n"), text.find("\n\r\n")));
  return contains(lower_case("\n" + std::string(head)), "\nsubject:");
}

bool holds_diff(std::string_view text) {
  const std::string lines = "\n" + std::string(text);
  return contains(lines, "\ndiff --git ") || (contains(lines, "\n+++ ") && contains(lines, "\n@@ -"));
}

std::string subject_in(const std::string& information) {
  constexpr std::string_view field = "Subject: ";
  for (const auto& line : split(information, "\n")) {
    if (line.starts_with(field)) {
      return line.substr(field.size());
    }
  }
  return "";
}

}  // namespace

std::vector<Patch> read_series(const fs::path& file) {
  const std::string text = read_file(file, 64 * mebibyte);
  if (!is_mail(text)) {
    return holds_diff(text) ? std::vector<Patch>{{.diff = text}} : std::vector<Patch>{};
  }
  const ScratchDirectory scratch;
  const fs::path& here = scratch.path();
  make_directory(here / "mails");
  run_checked(git_command(here, {"mailsplit", "-b", "-d6", "-omails", file.string()}),
              "reading " + file.string());
  std::vector<Patch> patches;
  for (const auto& mail : list_directory(here / "mails")) {
    Command decode = git_command(here, {"mailinfo", "message", "diff"});
    decode.input = mail;
    const std::string subject = subject_in(run_checked(decode, "reading " + file.string()).output);
    if (const std::string diff = read_file(here / "diff"); holds_diff(diff)) {
      patches.push_back({subject, diff});
    }
  }
  return patches;
}

}  // namespace bootsift

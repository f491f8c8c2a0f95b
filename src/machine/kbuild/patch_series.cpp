#include "machine/kbuild/patch_series.hpp"

#include <utility>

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

/// Undoes what an editor or a mailer did. A diff of files that have CRLF has none in its own headers.
std::string as_git_wrote_it(std::string text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  text.erase(0, text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  text.erase(0, text.find_first_not_of("\r\n"));
  const std::string unix_text = replace_all(text, "\r\n", "\n");
  if (std::cmp_equal(text.size() - unix_text.size(), std::ranges::count(text, '\n'))) {
    text = unix_text;
  }
  return text.ends_with('\n') ? text : text + "\n";
}

/// git would pass over such a line of diff(1), and leave the file as it was.
void require_binary_content(const std::string& diff, const fs::path& file) {
  for (const auto& line : split(diff, "\n")) {
    if (line.starts_with("Binary files ") && line.ends_with(" differ")) {
      throw InputError("{} says only \"{}\". Make it again with `git diff --binary`.", file.string(),
                       printable(line));
    }
  }
}

void require_well_formed(const std::string& diff, const fs::path& file) {
  const ScratchDirectory scratch;
  write_file(scratch.path() / "diff", diff);
  const Outcome parsed =
      run(git_command(scratch.path(), {"apply", "--numstat", "--whitespace=nowarn", "diff"}));
  if (!parsed.succeeded()) {
    throw InputError(
        "{} holds a damaged diff: {}. Fetch or make it again: editors and mailers cut and wrap lines.",
        file.string(), replace_all(parsed.last_words, "error: ", ""));
  }
}

struct Mail {
  Patch patch;
  bool is_reply = false;
  /// It may hold a diff against the last version of its series.
  bool is_cover_letter = false;
};

/// From what `git mailinfo -k` prints, as in "Subject: Re: [PATCH v2 0/3] mm: batch the flushes".
Mail mail_with_subject(const std::string& information) {
  constexpr std::string_view field = "Subject: ";
  std::string subject;
  for (const auto& line : split(information, "\n")) {
    subject += line.starts_with(field) ? line.substr(field.size()) : "";
  }
  Mail mail;
  while (true) {
    const bool is_reply = lower_case(subject).starts_with("re:");
    const std::size_t end = subject.find(is_reply ? ':' : ']');
    if (!is_reply && (!subject.starts_with('[') || end == std::string::npos)) {
      break;
    }
    for (const auto& word : split(subject.substr(0, end), "[ ,")) {
      mail.is_cover_letter |= contains(word, "/") && to_integer(word.substr(0, word.find('/'))) == 0;
    }
    mail.is_reply |= is_reply;
    subject = trim(subject.substr(end + 1));
  }
  mail.patch.subject = subject;
  return mail;
}

std::vector<Mail> mails_with_diffs(const std::string& mailbox, const fs::path& file) {
  const ScratchDirectory scratch;
  const fs::path& here = scratch.path();
  make_directory(here / "mails");
  write_file(here / "mailbox", mailbox);
  run_checked(git_command(here, {"mailsplit", "-b", "-d6", "--mboxrd", "--keep-cr", "-omails", "mailbox"}),
              "reading " + file.string());
  std::vector<Mail> mails;
  for (const auto& piece : list_directory(here / "mails")) {
    Command decode = git_command(here, {"mailinfo", "-k", "message", "diff"});
    decode.input = piece;
    Mail mail = mail_with_subject(run_checked(decode, "reading " + file.string()).output);
    mail.patch.diff = as_git_wrote_it(read_file(here / "diff"));
    if (holds_diff(mail.patch.diff) && (mail.is_reply || !mail.is_cover_letter)) {
      mails.push_back(mail);
    }
  }
  return mails;
}

std::vector<Patch> patches_in_mailbox(const std::string& mailbox, const fs::path& file) {
  const std::vector<Mail> mails = mails_with_diffs(mailbox, file);
  // A reviewer's suggestion is no part of a series, but may be tried by itself.
  const bool has_series = !std::ranges::all_of(mails, &Mail::is_reply);
  std::vector<Patch> patches;
  for (const auto& mail : mails) {
    if (!has_series || !mail.is_reply) {
      patches.push_back(mail.patch);
    }
  }
  return patches;
}

}  // namespace

std::vector<Patch> read_series(const fs::path& file) {
  const std::string text = as_git_wrote_it(read_file(file, 64 * mebibyte));
  if (text.starts_with("\x1f\x8b")) {
    throw InputError("{} is compressed. Unpack it with gunzip.", file.string());
  }
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw InputError("{} is in UTF-16. Save it as UTF-8.", file.string());
  }
  if (!is_mail(text) && !holds_diff(text)) {
    throw InputError(
        "{} is neither a mail nor a unified diff. Give what `git format-patch`, `b4 am`, `git diff` or "
        "`diff -u` writes, uncompressed, without colour and saved as UTF-8.",
        file.string());
  }
  std::vector<Patch> patches;
  if (is_mail(text)) {
    patches = patches_in_mailbox(text, file);
  } else {
    patches.push_back({.diff = text});
  }
  for (const auto& patch : patches) {
    require_binary_content(patch.diff, file);
    require_well_formed(patch.diff, file);
  }
  return patches;
}

}  // namespace bootsift

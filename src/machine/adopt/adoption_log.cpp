#include "machine/adopt/adoption_log.hpp"

#include "core/base/error.hpp"
#include "machine/loaders/grub/grub_env.hpp"
#include "machine/system/mounts.hpp"
#include "machine/system/privacy.hpp"
#include "machine/system/process.hpp"
#include "machine/system/tree.hpp"

namespace bootsift {
namespace {

/// Boots change grubenv too, so only the adoption's own variables go back.
std::string with_variables_restored(std::string block, const FileChange& adopted) {
  const Variables before = grub_env_variables(adopted.before);
  const Variables after = grub_env_variables(adopted.after);
  for (const auto& [name, value] : after) {
    const auto old = before.contains(name) ? std::optional(before.at(name)) : std::nullopt;
    if (old != value) {
      block = with_grub_variable(block, name, old);
    }
  }
  return block;
}

}  // namespace

AdoptionLog::AdoptionLog(const Machine& machine) : machine_(machine) {}

/// Each holds the trees `before` and `after`, `generated`, `flags`, and `files`, which is written last.
fs::path AdoptionLog::directory_of(int number) const {
  return machine_.state_directory() / "adopted" / std::to_string(number);
}

int AdoptionLog::count() const {
  int found = 0;
  while (is_present(directory_of(found + 1) / "files")) {
    ++found;
  }
  return found;
}

void AdoptionLog::apply(const Adoption& adoption) const {
  for (const auto& change : adoption.changes) {
    write_if_changed(machine_.path(change.file), change.after);
    flush_journal(machine_, machine_.path(change.file).parent_path());
  }
  if (!adoption.generated.empty() && machine_.is_real()) {
    Command command = tool(grub_generator(machine_, adoption.generated));
    // os-prober can be slow.
    command.timeout = 15min;
    run_checked(command, command.arguments.front());
    flush_journal(machine_, machine_.path(adoption.generated).parent_path());
  }
}

void AdoptionLog::carry_out(const Adoption& adoption) const {
  const fs::path directory = directory_of(count() + 1);
  const auto keep = [&](const char* side, const fs::path& file, const std::optional<std::string>& text) {
    if (text) {
      write_file(directory / side / file.relative_path(), *text, 0600);
    }
  };
  const auto keep_generated = [&](const char* side) {
    if (!adoption.generated.empty()) {
      keep(side, adoption.generated, read_if_present(machine_.path(adoption.generated)));
    }
  };
  remove_tree(directory);
  make_private_directory(directory, std::nullopt);
  std::string files;
  for (const auto& change : adoption.changes) {
    keep("before", change.file, change.before);
    keep("after", change.file, change.after);
    files += change.file.string() + "\n";
  }
  keep_generated("before");
  write_file(directory / "generated", adoption.generated.string());
  write_file(directory / "flags", format_words(adoption.new_flags));
  write_file(directory / "files", files);
  apply(adoption);
  keep_generated("after");
}

std::optional<Adoption> AdoptionLog::reversal() const {
  const fs::path directory = directory_of(count());
  if (!is_present(directory / "files")) {
    return std::nullopt;
  }
  require_private(machine_.state_directory());
  const auto kept = [&](const fs::path& file) {
    return FileChange{file, read_if_present(directory / "before" / file.relative_path()),
                      read_if_present(directory / "after" / file.relative_path())};
  };
  Adoption reversal{.new_flags = parse_words(read_file(directory / "flags"))};
  for (const auto& file : split(read_file(directory / "files"), "\n")) {
    const FileChange adopted = kept(file);
    const auto now = read_if_present(machine_.path(file));
    if (now == adopted.after) {
      reversal.changes.push_back({file, now, adopted.before});
    } else if (now && parse_grub_env(*now)) {
      reversal.changes.push_back({file, now, with_variables_restored(*now, adopted)});
    } else if (now && now != adopted.before) {
      // A file that is gone was the entry of a kernel that has since been removed.
      throw Error(
          "{0} has been edited since `adopt`, and undoing would lose that. Copy {1}/after{0} over it and "
          "undo again, or take what you want from {1}/before{0}.",
          file, machine_.name_of(directory).string());
    }
  }
  if (const fs::path config = read_file(directory / "generated"); !config.empty()) {
    // One that was made anew since may list other kernels than the old one does.
    if (const FileChange made = kept(config); made.after == read_if_present(machine_.path(config))) {
      reversal.changes.push_back({config, made.after, made.before});
    } else if (made.before != read_if_present(machine_.path(config))) {
      reversal.generated = config;
    }
  }
  std::erase_if(reversal.changes, [](const FileChange& change) { return change.before == change.after; });
  return reversal;
}

void AdoptionLog::take_back(const Adoption& reversal) const {
  apply(reversal);
  const fs::path directory = directory_of(count());
  remove_file(directory / "files");
  remove_tree(directory);
}

}  // namespace bootsift

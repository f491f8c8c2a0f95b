#include "machine/kbuild/patcher.hpp"

#include <ranges>

#include "machine/kbuild/build_fault.hpp"
#include "machine/kbuild/git.hpp"
#include "machine/system/signals.hpp"
#include "machine/system/tree.hpp"

namespace bootsift {
namespace {

std::string name_of_patch(const fs::path& patch) {
  const std::string start = read_part(patch, 0, 1024);
  return printable(start.substr(0, start.find('\n')));
}

/// How many lines from their places the hunks were found, in all, by what `git apply --verbose` says.
std::int64_t displacement_in(const Outcome& outcome) {
  const Strings words = split(outcome.errors);
  std::int64_t lines = 0;
  for (std::size_t index = 1; index < words.size(); ++index) {
    lines += words[index - 1] == "(offset" ? std::abs(to_integer(words[index]).value_or(0)) : 0;
  }
  return lines;
}

bool adds_more_than_it_removes(const fs::path& patch) {
  const Strings lines = split(read_file(patch), "\n");
  const auto count = [&](char sign) {
    return std::ranges::count_if(
        lines, [&](const std::string& line) { return line[0] == sign && !is_one_of(line, {"---", "-- "}); });
  };
  return count('+') > count('-');
}

/// An index and a store of objects, apart from the repository's own until keep_tree().
class Patcher {
 public:
  explicit Patcher(fs::path directory)
      : directory_(std::move(directory)), room_(directory_ / ".git/patching") {
    remove_tree(room_);
    make_directory(room_ / "objects");
    write_file(room_ / "objects/info/alternates", "../../objects\n");
  }

  void start_from(const std::string& tree) const { run_checked(git({"read-tree", tree}), "git read-tree"); }

  /// Where the code repeats itself, a patch can fit both ways. Unless it was made from these very files,
  /// the nearer fit then counts, or the longer.
  [[nodiscard]] bool holds(const fs::path& patch) const {
    const Outcome backwards = apply(patch, {"--check", "--verbose", "--reverse"});
    if (!backwards.succeeded()) {
      return false;
    }
    const Outcome forwards = apply(patch, {"--check", "--verbose"});
    if (!forwards.succeeded()) {
      return true;
    }
    if (was_made_from_here(patch)) {
      return false;
    }
    const std::int64_t lead = displacement_in(forwards) - displacement_in(backwards);
    return lead == 0 ? adds_more_than_it_removes(patch) : lead > 0;
  }

  void add(const fs::path& patch) const {
    if (const Outcome outcome = apply(patch, {}); !outcome.succeeded()) {
      throw BuildFault(BuildBlame::source, "{} does not apply: {}", name_of_patch(patch),
                       replace_all(outcome.last_words, "error: ", ""));
    }
  }

  [[nodiscard]] bool take_out(const fs::path& patch) const {
    return holds(patch) && apply(patch, {"--reverse"}).succeeded();
  }

  /// git does not sync loose objects, and would take one that a power cut emptied for sound.
  [[nodiscard]] std::string keep_tree() const {
    std::string tree = trim(run_checked(git({"write-tree"}), "git write-tree").output);
    remove_tree(room_ / "objects/info");
    for (const auto& fan : list_directory(room_ / "objects")) {
      for (const auto& object : list_directory(fan)) {
        write_file(directory_ / ".git/objects" / fan.filename() / object.filename(), read_file(object));
      }
    }
    remove_tree(room_);
    return tree;
  }

 private:
  /// By the first file for which it has a line such as "index 1a2b3c4..5d6e7f8".
  [[nodiscard]] bool was_made_from_here(const fs::path& patch) const {
    constexpr std::string_view ids = "index ";
    constexpr std::string_view old_file = "--- a/";
    const Strings lines = split(read_file(patch), "\n");
    const auto header =
        std::ranges::adjacent_find(lines, [&](const std::string& line, const std::string& next) {
          return line.starts_with(ids) && next.starts_with(old_file);
        });
    if (header == lines.end()) {
      return false;
    }
    const std::string old_id = header->substr(ids.size(), header->find("..") - ids.size());
    const std::string path = trim(std::next(header)->substr(old_file.size()));
    return run(git({"rev-parse", "--verify", ":0:" + path})).output.starts_with(old_id);
  }

  /// Status 1 means that it does not fit. Any other failure says nothing about the commit.
  [[nodiscard]] Outcome apply(const fs::path& patch, Strings options) const {
    check_for_stop();
    options.insert(options.begin(), {"apply", "--cached", "--whitespace=nowarn"});
    Command command = git(options);
    command.input = patch;
    Outcome outcome = run(command);
    if (outcome.end != Outcome::End::exited || outcome.code > 1) {
      throw Error("cannot apply {}: git {}", name_of_patch(patch), outcome.describe());
    }
    return outcome;
  }

  [[nodiscard]] Command git(const Strings& arguments) const {
    Command command = git_command(directory_, arguments);
    command.environment["GIT_INDEX_FILE"] = (room_ / "index").string();
    command.environment["GIT_OBJECT_DIRECTORY"] = (room_ / "objects").string();
    return command;
  }

  fs::path directory_;
  fs::path room_;
};

Strings add_those_lacking(const Patcher& patcher, const std::vector<fs::path>& patches) {
  Strings held;
  for (const auto& patch : patches) {
    if (patcher.holds(patch)) {
      held.push_back(name_of_patch(patch));
    } else {
      patcher.add(patch);
    }
  }
  return held;
}

/// In a series that is already in, a later patch can hide an earlier one. They show when taken out last
/// first.
Strings take_out_those_held(const Patcher& patcher, const std::vector<fs::path>& patches) {
  Strings held;
  for (const auto& patch : std::views::reverse(patches)) {
    if (patcher.take_out(patch)) {
      held.insert(held.begin(), name_of_patch(patch));
    }
  }
  return held;
}

}  // namespace

PatchedTree apply_patches(const fs::path& directory, const std::string& tree,
                          const std::vector<fs::path>& patches) {
  const Patcher patcher(directory);
  Strings held;
  patcher.start_from(tree);
  try {
    held = add_those_lacking(patcher, patches);
  } catch (const BuildFault&) {
    patcher.start_from(tree);
    held = take_out_those_held(patcher, patches);
    if (held.empty()) {
      throw;
    }
    add_those_lacking(patcher, patches);
  }
  return {patcher.keep_tree(), held};
}

}  // namespace bootsift

#include "machine/loaders/grub/grub_menu.hpp"

#include <algorithm>
#include <span>

#include "core/kernel/words.hpp"
#include "machine/loaders/grub/grub_script.hpp"

namespace bootsift {
namespace {

/// One test between `-a` and `-o`. Any with a single operand but `-z` holds if that is not empty.
bool simple_test(std::span<const std::string> words) {
  bool wanted = true;
  for (; words.size() > 1 && words[0] == "!"; words = words.subspan(1)) {
    wanted = !wanted;
  }
  bool holds = !words.empty() && !words.back().empty();
  if (words.size() == 2 && words[0] == "-z") {
    holds = words[1].empty();
  } else if (words.size() == 3) {
    holds = (words[0] == words[2]) == is_one_of(words[1], {"=", "==", "-eq"});
  }
  return holds == wanted;
}

bool test_holds(const Strings& command) {
  if (command.size() < 2 || command.front() != "[") {
    // Nobody is holding a key down.
    return command.size() < 2 || command.front() != "keystatus";
  }
  // `-a` joins tests into a group, and `-o` separates groups.
  bool earlier_group = false;
  bool group = true;
  for (auto start = command.begin() + 1, end = start; end != command.end(); ++end) {
    if (end + 1 == command.end() || *end == "-a" || *end == "-o") {
      group = group && simple_test({start, end});
      if (*end == "-o") {
        earlier_group = earlier_group || group;
        group = true;
      }
      start = end + 1;
    }
  }
  return earlier_group || group;
}

class MenuEvaluator {
 public:
  MenuEvaluator(Variables variables, GrubIncludes includes) : includes_(std::move(includes)) {
    scopes_.push_back({.variables = std::move(variables)});
  }

  void run(std::string_view script) {
    for (auto& statement : split_grub_script(script)) {
      take(std::move(statement));
    }
  }

  GrubMenu finish() {
    menu_.variables = scopes_.front().variables;
    return std::move(menu_);
  }

 private:
  void take(GrubStatement statement) {
    const auto is_filler = [](const std::string& word) { return is_one_of(word, {"then", "do"}); };
    statement.erase(statement.begin(), std::ranges::find_if_not(statement, is_filler));
    if (statement.empty()) {
      return;
    }
    if (statement.back() == "{") {
      statement.pop_back();
      open_block(expand_grub_words(statement, scope().variables));
    } else if (statement.front() == "}") {
      close_block();
    } else if (is_one_of(statement.front(), {"if", "elif", "else", "fi"})) {
      branch(statement);
    } else {
      execute(statement);
    }
  }

  /// Of an open `if`: in the branch that it takes, before that, or with none left to take.
  enum class Branch { running, waiting, finished };

  struct Scope {
    Variables variables;
    std::optional<std::size_t> item;
    /// False in a function, and in an entry that an `if` has left out.
    bool runs = true;
    std::vector<Branch> branches;
  };

  Scope& scope() { return scopes_.back(); }
  bool is_running() {
    return scope().runs && (scope().branches.empty() || scope().branches.back() == Branch::running);
  }

  void open_block(const Strings& words) {
    constexpr std::size_t deepest = 16;
    if (!is_running() || words.size() < 2 || !is_one_of(words[0], {"menuentry", "submenu"}) ||
        scopes_.size() > deepest) {
      scopes_.push_back({.runs = false});
      return;
    }
    GrubItem item{.title = words[1],
                  .parent = scope().item,
                  .is_submenu = words[0] == "submenu",
                  .is_unrestricted = is_one_of("--unrestricted", words)};
    for (std::size_t i = 2; i < words.size(); ++i) {
      if (words[i - 1] == "--id") {
        item.id = words[i];
      } else if (words[i].starts_with("--id=")) {
        item.id = words[i].substr(words[i].find('=') + 1);
      }
    }
    scopes_.push_back({.variables = scope().variables, .item = menu_.items.size()});
    menu_.items.push_back(item);
  }

  void close_block() {
    if (scopes_.size() > 1) {
      scopes_.pop_back();
    }
  }

  void branch(const GrubStatement& statement) {
    auto& branches = scope().branches;
    const std::string& keyword = statement.front();
    const GrubStatement rest(statement.begin() + 1, statement.end());
    if (keyword == "if") {
      branches.push_back(is_running() ? Branch::waiting : Branch::finished);
    }
    if (branches.empty()) {
      return;
    }
    if (keyword == "fi") {
      branches.pop_back();
    } else if (branches.back() != Branch::waiting) {
      branches.back() = Branch::finished;
    } else if (keyword == "else" || test_holds(expand_grub_words(rest, scope().variables))) {
      branches.back() = Branch::running;
      execute(rest);
    }
  }

  void execute(const GrubStatement& statement) {
    if (!is_running()) {
      return;
    }
    Strings words = expand_grub_words(statement, scope().variables);
    if (words.empty()) {
      return;
    }
    const std::string& assignment = words[0] == "set" && words.size() > 1 ? words[1] : words[0];
    if (const auto value = word_value(assignment)) {
      scope().variables[assignment.substr(0, assignment.find('='))] = *value;
    }
    if (words[0] == "search") {
      forget_search_result(words);
    }
    const bool is_top_level = scopes_.size() == 1;
    if (is_top_level) {
      const bool sources_file = is_one_of(words[0], {"source", "."});
      include(sources_file ? words.back().substr(words.back().rfind('/') + 1) : words[0]);
    }
    auto& commands = scope().item ? menu_.items[*scope().item].commands : menu_.commands;
    commands.push_back(std::move(words));
  }

  /// Only GRUB can tell what `search` finds.
  void forget_search_result(const Strings& words) {
    for (const auto& word : words) {
      if (word.starts_with("--set")) {
        scope().variables.erase(word_value(word).value_or("root"));
      }
    }
  }

  /// Each at most once, so that none can include itself.
  void include(const std::string& name) {
    const Strings scripts = includes_[name];
    includes_.erase(name);
    for (const auto& script : scripts) {
      // Whatever a script leaves open ends with it.
      const auto branches = scope().branches;
      scope().branches.clear();
      run(script);
      scopes_.resize(1);
      scope().branches = branches;
    }
  }

  GrubIncludes includes_;
  GrubMenu menu_;
  std::vector<Scope> scopes_;
};

/// By number, id or title; failing those, the first child.
std::optional<std::size_t> child_named(const GrubMenu& menu, std::optional<std::size_t> parent,
                                       const std::string& name) {
  std::optional<std::size_t> first;
  std::int64_t number = 0;
  for (std::size_t index = 0; index < menu.items.size(); ++index) {
    const GrubItem& item = menu.items[index];
    if (item.parent == parent) {
      if (to_integer(name) == number || (!name.empty() && (item.id == name || item.title == name))) {
        return index;
      }
      ++number;
      first = first.value_or(index);
    }
  }
  return first;
}

}  // namespace

GrubMenu evaluate_grub_menu(std::string_view script, const Variables& environment, GrubIncludes includes) {
  Variables variables = environment;
  // A pending grub-reboot is no part of an ordinary boot.
  variables.erase("next_entry");
  for (const auto& feature : split("menuentry_id timeout_style platform_search_hint all_video_module")) {
    variables["feature_" + feature] = "y";
  }
  variables.insert({{"prefix", "(grub)"}, {"config_directory", "(grub)"}});
  MenuEvaluator evaluator(std::move(variables), std::move(includes));
  evaluator.run(script);
  return evaluator.finish();
}

std::optional<std::size_t> default_grub_item(const GrubMenu& menu) {
  const auto chosen = menu.variables.find("default");
  const Strings path = split(chosen == menu.variables.end() ? "" : chosen->second, ">");
  std::optional<std::size_t> item;
  std::size_t depth = 0;
  do {
    item = child_named(menu, item, depth < path.size() ? path[depth] : "");
    ++depth;
  } while (item && menu.items[*item].is_submenu);
  return item;
}

std::string grub_item_path(const GrubMenu& menu, std::size_t index) {
  const GrubItem& item = menu.items.at(index);
  return (item.parent ? grub_item_path(menu, *item.parent) + ">" : "") +
         (item.id.empty() ? item.title : item.id);
}

}  // namespace bootsift

#include "core/kernel/kconfig_rules.hpp"

#include <set>
#include <utility>

namespace bootsift {
namespace {

using KconfigFiles = std::map<std::string, std::string>;

std::size_t indentation_of(std::string_view line) {
  constexpr std::size_t tab = 8;
  std::size_t width = 0;
  for (const char c : line.substr(0, line.find_first_not_of(" \t"))) {
    width = c == '\t' ? (width / tab + 1) * tab : width + 1;
  }
  return width;
}

/// The tokens of each line, without help texts. One of those ends at a line that is indented less than its
/// first.
std::vector<Strings> statements_in(const std::string& text) {
  std::vector<Strings> statements;
  bool in_help = false;
  std::size_t help_indentation = 0;
  std::string continued;
  for (const auto& line : split(text, "\r\n")) {
    if (line.find_first_not_of(" \t") == std::string::npos) {
      continue;
    }
    if (in_help) {
      help_indentation = help_indentation == 0 ? indentation_of(line) : help_indentation;
      if (help_indentation > 0 && indentation_of(line) >= help_indentation) {
        continue;
      }
    }
    continued += line;
    in_help = false;
    help_indentation = 0;
    if (line.ends_with('\\')) {
      continued.back() = ' ';
    } else if (Strings tokens = kconfig_tokens(std::exchange(continued, "")); !tokens.empty()) {
      in_help = tokens[0] == "help" || tokens[0] == "---help---";
      statements.push_back(std::move(tokens));
    }
  }
  return statements;
}

/// The one whose own Kconfig defines most of the options that are on. A .config's header would say, but a
/// fragment has none.
std::string architecture_for(const KconfigFiles& files, const Kconfig& kconfig) {
  std::pair<std::ptrdiff_t, std::string> best;
  for (const auto& [path, text] : files) {
    const Strings parts = split(path, "/");
    if (parts.size() == 3 && parts[0] == "arch" && parts[2] == "Kconfig") {
      const auto count = std::ranges::count_if(split(text, "\n"), [&](const std::string& line) {
        return line.starts_with("config ") && kconfig.is_on("CONFIG_" + trim(line.substr(line.find(' '))));
      });
      best = std::max(best, {count, parts[1]});
    }
  }
  return best.second;
}

Strings tokens_after(const Strings& statement, std::string_view keyword) {
  const auto found = std::ranges::find(statement, keyword);
  return found == statement.end() ? Strings{} : Strings(found + 1, statement.end());
}

void add_conjuncts(std::vector<Strings>& conditions, const Strings& expression) {
  for (const auto& conjunct : conjuncts_of(expression)) {
    add_once(conditions, conjunct);
  }
}

class RulesReader {
 public:
  RulesReader(const KconfigFiles& files, std::string architecture)
      : files_(files), architecture_(std::move(architecture)) {}

  KconfigRules read() && {
    read_source("Kconfig");
    // A `select` may name an option that only another architecture has.
    std::erase_if(rules_, [](const auto& option) { return option.second.entries.empty(); });
    return std::move(rules_);
  }

 private:
  /// A menu, a choice or an if.
  struct Block {
    OptionEntry inherited;
    bool is_in_choice = false;
  };

  void read_source(std::string path) {
    for (const char* const variable : {"$(SRCARCH)", "$SRCARCH"}) {
      path = replace_all(path, variable, architecture_);
    }
    if (const auto file = files_.find(path); file != files_.end() && open_files_.insert(path).second) {
      for (const auto& statement : statements_in(file->second)) {
        read_statement(statement);
      }
      open_files_.erase(path);
    }
  }

  void read_statement(const Strings& statement) {
    const std::string& keyword = statement[0];
    if ((keyword == "config" || keyword == "menuconfig") && statement.size() > 1) {
      begin_option("CONFIG_" + statement[1]);
    } else if (keyword == "menu" || keyword == "choice" || keyword == "if") {
      begin_block(statement);
    } else if (keyword == "endmenu" || keyword == "endchoice" || keyword == "endif") {
      end_block(keyword);
    } else if (keyword == "comment") {
      turn_to(nullptr);
    } else if (keyword == "source" && statement.size() > 1) {
      turn_to(nullptr);
      read_source(replace_all(join(tokens_after(statement, "source"), ""), "\"", ""));
    } else if (entry_ != nullptr) {
      read_condition(statement);
      if (!option_.empty() && statement.size() > 1) {
        read_property(statement);
      }
      if (!option_.empty() && is_type(keyword)) {
        rules_[option_].type = replace_all(keyword, "def_", "");
      }
    }
  }

  static bool is_type(const std::string& keyword) {
    static const Strings types = split("bool tristate string int hex def_bool def_tristate");
    return is_one_of(keyword, types);
  }

  void turn_to(OptionEntry* entry, const std::string& option = "") {
    entry_ = entry;
    option_ = option;
  }

  void begin_option(const std::string& name) {
    OptionEntry& entry = rules_[name].entries.emplace_back(blocks_.back().inherited);
    entry.has_prompt = false;
    turn_to(&entry, name);
    if (blocks_.back().is_in_choice) {
      add_once(choice_, name);
    }
  }

  void begin_block(const Strings& statement) {
    blocks_.push_back(blocks_.back());
    Block& block = blocks_.back();
    block.is_in_choice = block.is_in_choice || statement[0] == "choice";
    add_conjuncts(block.inherited.dependencies, tokens_after(statement, "if"));
    turn_to(&block.inherited);
  }

  void end_block(const std::string& keyword) {
    turn_to(nullptr);
    if (blocks_.size() > 1) {
      blocks_.pop_back();
    }
    if (keyword == "endchoice") {
      const Strings members = std::exchange(choice_, {});
      for (const auto& member : members) {
        rules_[member].choice = members;
      }
    }
  }

  /// What an option and a block can both have.
  void read_condition(const Strings& statement) {
    const std::string& keyword = statement[0];
    const bool is_prompt =
        keyword == "prompt" || (is_type(keyword) && !keyword.starts_with("def_") && statement.size() > 1);
    if (keyword == "depends") {
      add_conjuncts(entry_->dependencies, tokens_after(statement, "on"));
    } else if (is_prompt || keyword == "visible") {
      entry_->has_prompt = entry_->has_prompt || is_prompt;
      add_conjuncts(entry_->prompt_conditions, tokens_after(statement, "if"));
    }
  }

  void read_property(const Strings& statement) {
    const std::string& keyword = statement[0];
    if (keyword == "select") {
      rules_["CONFIG_" + statement[1]].selections.push_back({option_, tokens_after(statement, "if")});
    } else if (keyword == "imply") {
      rules_["CONFIG_" + statement[1]].has_default = true;
    } else if ((keyword == "default" || keyword.starts_with("def_")) && statement[1] != "n") {
      rules_[option_].has_default = true;
    } else if (keyword == "range" && statement.size() > 2) {
      add_once(rules_[option_].ranges, statement[1] + " to " + statement[2]);
    }
  }

  const KconfigFiles& files_;
  std::string architecture_;
  KconfigRules rules_;
  std::set<std::string> open_files_;
  std::vector<Block> blocks_{1};
  Strings choice_;
  /// What the next properties belong to. For a block's, `option_` is empty.
  OptionEntry* entry_ = nullptr;
  std::string option_;
};

}  // namespace

KconfigRules read_kconfig_rules(const KconfigFiles& files, const Kconfig& kconfig) {
  return RulesReader(files, architecture_for(files, kconfig)).read();
}

}  // namespace bootsift

#include "core/base/shell_words.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace bootsift {
namespace {

/// Stands in a word for whatever only running the script would tell.
constexpr char unknown_part = '\0';

bool is_variable_letter(char c) { return std::isalnum(c & 0xff) != 0 || c == '_'; }

/// Splits shell into simple commands, each a list of words without quotes or redirections.
class CommandSplitter {
 public:
  CommandSplitter(std::string_view script, const Variables& variables)
      : rest_(script), variables_(variables) {}

  std::vector<Strings> split_all() {
    while (!rest_.empty()) {
      const char c = take();
      if (c == '#' && !word_) {
        take_until('\n');
        end_command();
      } else if (c == ' ' || c == '\t') {
        end_word();
      } else if (c == '<' || c == '>') {
        start_redirection();
      } else if (contains(";&|()`\n", {&c, 1})) {
        end_command();
      } else {
        read_in_word(c);
      }
    }
    end_command();
    return commands_;
  }

 private:
  char take() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  std::string_view take_until(char closing) {
    const std::string_view inside = rest_.substr(0, rest_.find(closing));
    rest_.remove_prefix(std::min(rest_.size(), inside.size() + 1));
    return inside;
  }

  void add(std::string_view text) { word_ = word_.value_or("").append(text); }

  void read_in_word(char c) {
    if (c == '\'') {
      add(take_until('\''));
    } else if (c == '"') {
      add("");
      for (char inner = 0; !rest_.empty() && (inner = take()) != '"';) {
        read_expanding(inner);
      }
    } else if (contains("*?[~", {&c, 1})) {
      add({&unknown_part, 1});
    } else {
      read_expanding(c);
    }
  }

  void read_expanding(char c) {
    if (c == '$') {
      read_variable();
    } else if (c != '\\' || rest_.empty()) {
      add({&c, 1});
    } else if (const char escaped = take(); escaped != '\n') {
      add({&escaped, 1});
    }
  }

  void read_variable() {
    std::string name;
    if (rest_.starts_with('{')) {
      name = take_until('}').substr(1);
    } else {
      while (!rest_.empty() && is_variable_letter(rest_.front())) {
        name += take();
      }
    }
    add(variables_.contains(name) ? variables_.at(name) : std::string(1, unknown_part));
  }

  void start_redirection() {
    if (word_ && to_integer(*word_)) {
      word_.reset();
    }
    end_word();
    rest_.remove_prefix(rest_.starts_with('&') ? 1 : 0);
    is_redirection_target_ = true;
  }

  void end_word() {
    if (word_ && !std::exchange(is_redirection_target_, false)) {
      words_.push_back(*word_);
    }
    word_.reset();
  }

  void end_command() {
    end_word();
    if (!words_.empty()) {
      commands_.push_back(std::exchange(words_, {}));
    }
  }

  std::string_view rest_;
  const Variables& variables_;
  std::optional<std::string> word_;
  bool is_redirection_target_ = false;
  Strings words_;
  std::vector<Strings> commands_;
};

bool is_assignment(const std::string& word) {
  const auto end = std::ranges::find_if_not(word, is_variable_letter);
  return end != word.begin() && end != word.end() && *end == '=';
}

bool comes_before_command(const std::string& word) {
  static const Strings words = split("! { do elif else exec if then time until while");
  return is_one_of(word, words) || is_assignment(word);
}

bool is_shells_own(const std::string& word) {
  static const Strings words = split(
      ". : } alias break case cd command continue done echo esac eval exit export false fi for function "
      "getopts "
      "hash kill local printf pwd read readonly return set shift source test times trap true type ulimit "
      "umask "
      "unalias unset wait");
  return is_one_of(word, words);
}

std::string name_without_version(const std::string& program) {
  const std::string name = program.substr(program.rfind('/') + 1);
  return name == "." ? name : name.substr(0, name.find_last_not_of("0123456789.") + 1);
}

bool is_interpreter(const std::string& program) {
  static const Strings names =
      split(". source sh ash bash dash ksh zsh python pypy perl ruby lua luajit node php Rscript tclsh");
  return is_one_of(name_without_version(program), names);
}

/// A program that runs another, named somewhere among its arguments.
bool is_wrapper(const std::string& program) {
  static const Strings names = split(
      "chrt env ionice nice nohup numactl perf runuser setarch setpriv setsid stdbuf sudo taskset time "
      "timeout");
  return is_one_of(name_without_version(program), names);
}

bool is_named_as_script(const std::string& word) {
  static const Strings endings = split(".sh .bash .py .pl .rb .lua .js .php .R .tcl .awk .jar .fio .sql");
  return std::ranges::any_of(endings, [&](const auto& ending) { return word.ends_with(ending); });
}

std::vector<ProgramWord> programs_of(Strings words) {
  words.erase(words.begin(), std::ranges::find_if_not(words, comes_before_command));
  std::vector<ProgramWord> programs;
  if (words.empty() || (is_shells_own(words[0]) && !is_interpreter(words[0]))) {
    return programs;
  }
  if (!is_shells_own(words[0])) {
    programs.push_back({.word = words[0], .is_needed = true});
  }
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (words[i].starts_with('-') || is_assignment(words[i])) {
      continue;
    }
    if (is_interpreter(words[i - 1]) || is_named_as_script(words[i])) {
      const bool is_needed = i == 1 && is_interpreter(words[0]) && !is_shells_own(words[0]);
      programs.push_back({words[i], true, is_needed});
    } else if (is_wrapper(words[0])) {
      programs.push_back({words[i]});
    }
  }
  return programs;
}

}  // namespace

std::vector<ProgramWord> programs_in(std::string_view script, const Variables& variables) {
  std::vector<ProgramWord> all;
  // Past the first command, the directory and the PATH may be others, and a word may name a function.
  bool is_certain = !contains(script, "||") && !contains(script, "()") && !contains(script, "PATH=");
  for (const auto& command : CommandSplitter(script, variables).split_all()) {
    is_certain = is_certain && !is_one_of(command[0], {"!", "if", "until", "while"});
    for (auto program : programs_of(command)) {
      program.is_needed = program.is_needed && is_certain;
      if (!program.word.empty() && !contains(program.word, {&unknown_part, 1})) {
        all.push_back(program);
      }
    }
    is_certain = false;
  }
  return all;
}

}  // namespace bootsift

#include "core/model/bisect_log.hpp"

#include "core/base/error.hpp"

namespace bootsift {
namespace {

class LogReader {
 public:
  void read(const Strings& words, const std::string& where) {
    if (words.empty()) {
      return;
    }
    if (words[0].starts_with('#')) {
      read_comment(words, where);
      return;
    }
    const bool is_command = words.size() >= 3 && words[0] == "git" && words[1] == "bisect";
    if (is_command && words[2] == "start") {
      read_start({words.begin() + 3, words.end()}, where);
      return;
    }
    auto* const list = is_command ? list_for(words[2]) : nullptr;
    if (list == nullptr) {
      throw InputError("{}: this is no line of `git bisect log`. Give that command's output, saved as UTF-8.",
                       where);
    }
    for (std::size_t index = 3; index < words.size(); ++index) {
      list->push_back({words[index], where});
    }
  }

  [[nodiscard]] const Steering& steering() const { return steering_; }

 private:
  std::vector<KernelPattern>* list_for(const std::string& term) {
    if (is_one_of(term, good_terms_)) {
      return &steering_.good;
    }
    if (is_one_of(term, bad_terms_)) {
      return &steering_.bad;
    }
    return term == "skip" ? &steering_.skip : nullptr;
  }

  /// The ends that `start` was given come just before it, as "# TERM: [ID] subject". Those ids count, and not
  /// its own words, since a name such as HEAD has moved since.
  void read_comment(const Strings& words, const std::string& where) {
    if (!has_started_ && words.size() >= 3 && words[2].starts_with('[') && words[2].ends_with(']')) {
      ends_.push_back({words[2].substr(1, words[2].size() - 2), where});
    }
  }

  void read_start(const Strings& arguments, const std::string& where) {
    has_started_ = true;
    std::vector<KernelPattern> named;
    for (std::size_t index = 0; index < arguments.size() && arguments[index] != "--"; ++index) {
      const std::string& word = arguments[index];
      if (word.starts_with("--term-")) {
        const std::size_t equals = word.find('=');
        const bool is_good = is_one_of(word.substr(0, equals), {"--term-good", "--term-old"});
        if (equals != std::string::npos) {
          (is_good ? good_terms_ : bad_terms_) = Strings{word.substr(equals + 1)};
        } else if (++index < arguments.size()) {
          (is_good ? good_terms_ : bad_terms_) = Strings{arguments[index]};
        }
      } else if (!word.starts_with("--")) {
        named.push_back({word, where});
      }
    }
    if (ends_.empty()) {
      ends_ = named;
    }
    // The first is bad, and the rest are good.
    for (const auto& end : ends_) {
      (steering_.bad.empty() ? steering_.bad : steering_.good).push_back(end);
    }
  }

  Steering steering_;
  Strings good_terms_{"good", "old"};
  Strings bad_terms_{"bad", "new"};
  std::vector<KernelPattern> ends_;
  bool has_started_ = false;
};

}  // namespace

Steering parse_bisect_log(std::string_view text, const std::string& file) {
  LogReader reader;
  int number = 0;
  for (const auto& line : lines_of(replace_all(std::string(text), "\xef\xbb\xbf", ""))) {
    reader.read(split(line, " \t\r\n'"), fmt::format("{}:{}", file, ++number));
  }
  if (reader.steering().good.empty() && reader.steering().bad.empty()) {
    throw InputError("{} names no good or bad revision. Give the output of `git bisect log`.", file);
  }
  return reader.steering();
}

}  // namespace bootsift

#include "fuzz.hpp"
#include "machine/loaders/grub/grub_script.hpp"

using namespace bootsift;

namespace {

void require_round_trip(const Strings& words, const Variables& variables) {
  const auto statements = split_grub_script(format_grub_command(words));
  require(statements.size() == (words.empty() ? 0 : 1), "formatted words are one command");
  require(words.empty() || expand_grub_words(statements[0], variables) == words, "words stay text");
}

}  // namespace

void fuzz(const std::string& input) {
  const Variables variables{{"a", "two words"}, {"root", "'$a\";{"}};
  require_round_trip({"linux", input}, variables);
  for (const auto& statement : split_grub_script(input)) {
    require(!statement.empty(), "a statement has a word");
    require_round_trip(expand_grub_words(statement, variables), variables);
  }
}

#include "report/writers/text_width.hpp"

#include "report/writers/page.hpp"
#include "test.hpp"

namespace bootsift {

TEST_CASE("text is as wide as a terminal draws it") {
  CHECK(text_width("") == 0);
  CHECK(text_width("pti=on") == 6);
  CHECK(text_width("\u5185\u6838") == 4);                // Chinese
  CHECK(text_width("\u1112\u1161\u11ab") == 2);          // one Korean syllable, in parts
  CHECK(text_width("\uff76\uff85") == 2);                // half-width katakana
  CHECK(text_width("e\u0301\u0323") == 1);               // two combining marks
  CHECK(text_width("\u26a1") == 2);                      // an emoji
  CHECK(text_width("\u2764\ufe0f") == 2);                // a symbol made an emoji
  CHECK(text_width("\U0001f469\u200d\U0001f4bb") == 2);  // two joined into one
  CHECK(text_width("\U0001f1eb\U0001f1ee") == 2);        // a flag
  CHECK(text_width("a\xff") == 2);
}

TEST_CASE("columns line up whatever the script") {
  Page page;
  page.table({{"\u5185\u6838", "1"}, {"e\u0301", "2"}, {"\u26a1", "3"}}, "lr");
  CHECK(page.text() == "  \u5185\u6838  1\n  e\u0301     2\n  \u26a1    3\n");
}

TEST_CASE("a long word is never broken between a letter and its accent") {
  const std::string line = std::string(Page::width - 1, 'a') + "e\u0301";
  Page page;
  page.paragraph(line + "z");
  CHECK(page.text() == line + "\nz\n");
}

}  // namespace bootsift

#include "core/base/embedded.hpp"
#include "machine/loaders/grub/grub_env.hpp"
#include "machine/loaders/grub/grub_menu.hpp"
#include "machine/loaders/grub/grub_script.hpp"
#include "machine/loaders/grub/grub_text.hpp"
#include "property.hpp"
#include "test.hpp"

using namespace bootsift;

TEST_CASE("custom.cfg comes back byte for byte") {
  const auto block = embedded_files().at("grub/custom.cfg");
  CHECK_FALSE(without_bootsift_block(with_bootsift_block(std::nullopt, block)));
  CHECK(rc::check([&] {
    const std::string owners = *text_from("a#\n\r");
    const std::string armed = with_bootsift_block(owners, block);
    RC_ASSERT(with_bootsift_block(armed, block) == armed);
    RC_ASSERT(without_bootsift_block(armed).value() == owners);
  }));
  CHECK(without_bootsift_block(with_bootsift_block("a", block) + "b\n") == "a\nb\n");
  CHECK(without_bootsift_block(with_bootsift_block("a\n", block) + "b\n") == "a\nb\n");
}

TEST_CASE("a grubenv variable comes and goes without touching the rest") {
  CHECK(rc::check([] {
    const std::string value = *text_from("a=#\\\n");
    const std::string before = with_grub_variable(empty_grub_env("# note\n"), "saved_entry", value);
    const std::string armed = with_grub_variable(before, "mine", "1");
    RC_ASSERT(armed.size() == 1024U);
    RC_ASSERT(parse_grub_env(armed).value() == (Variables{{"mine", "1"}, {"saved_entry", value}}));
    RC_ASSERT(with_grub_variable(armed, "mine", std::nullopt) == before);
  }));
  CHECK_THROWS_WITH(with_grub_variable(empty_grub_env(), "big", std::string(1000, 'x')), has_text("full"));
  CHECK_FALSE(parse_grub_env(std::string(1024, '\0')));
}

TEST_CASE("any words survive GRUB script") {
  CHECK(rc::check([] {
    const auto words = *rc::gen::nonEmpty(rc::gen::container<Strings>(text_from("a8 $;#{}|&<>'\"\\\n")));
    const auto statements = split_grub_script(format_grub_command(words));
    RC_ASSERT(statements.size() == 1U);
    RC_ASSERT(expand_grub_words(statements[0], {{"a", "wrong"}}) == words);
  }));
}

TEST_CASE("the default entry follows grubenv, tests and submenus") {
  const std::string script = R"(
    if [ "${next_entry}" ] ; then set default="${next_entry}"; else set default="${saved_entry}"; fi
    if [ -n "${boot_counter}" -a "${boot_success}" = "0" ]; then set default=1; fi
    function unused { set default=9; }
    menuentry 'First' { linux /a $options "$options"; }
    submenu "More" --id more {
      menuentry 'Second' --id second { linux /b; }
      menuentry 'Third' --id third { linux /c; }
    })";
  const auto chosen = [&](const std::string& saved) {
    const GrubMenu menu = evaluate_grub_menu(script, {{"saved_entry", saved}, {"next_entry", "1>0"}});
    return menu.items.at(default_grub_item(menu).value()).title;
  };
  CHECK(chosen("") == "First");
  CHECK(chosen("more>third") == "Third");
  CHECK(chosen("1>1") == "Third");
  CHECK(chosen("More>gone") == "Second");
  CHECK(chosen("third") == "First");
  CHECK(evaluate_grub_menu(script, {{"options", "x y"}}).items[0].commands[0] ==
        Strings{"linux", "/a", "x", "y", "x y"});
}

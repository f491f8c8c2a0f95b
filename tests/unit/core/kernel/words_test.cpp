#include <algorithm>

#include "core/kernel/image.hpp"
#include "core/kernel/kernel.hpp"
#include "core/kernel/pti.hpp"
#include "core/kernel/trial_line.hpp"
#include "property.hpp"
#include "test.hpp"

using namespace bootsift;

TEST_CASE("quotes protect spaces, wherever the loader put them") {
  CHECK(parse_words(R"(a acpi_osi="Windows 2020"  b)") == Words{"a", "acpi_osi=Windows 2020", "b"});
  CHECK(parse_words(R"("acpi_osi=Windows 2020" x="")") == Words{"acpi_osi=Windows 2020", "x="});
  CHECK(format_words({"acpi_osi=Windows 2020", "a b"}) == R"(acpi_osi="Windows 2020" "a b")");
}

TEST_CASE("formatted words parse back to themselves") {
  CHECK(rc::check([] {
    const auto words = *rc::gen::container<Words>(text_from("ab= $;'\\-"));
    RC_ASSERT(parse_words(format_words(words)) == words);
  }));
}

TEST_CASE("a trial's line is home, safety, flags and marker, all before the dashes") {
  const Words home =
      owners_words(parse_words("BOOT_IMAGE=/k root=/dev/a nopti quiet console=a console=b -- single"));
  const auto recipe = make_recipe(home, {"quiet"}, {"pti=on", "pti=off", "console=c"}, {"panic=5"});
  CHECK(format_words(trial_line(recipe, {"pti=on"}, "7")) ==
        "root=/dev/a console=a console=b panic=5 pti=on bootsift.trial=7 -- single");
}

TEST_CASE("removing one console leaves the other") {
  const Words home{"console=tty1", "console=ttyS1,115200n"};
  CHECK(make_recipe(home, {"console=ttyS1,115200n"}, {}, {}).inherited == Words{"console=tty1"});
  CHECK(make_recipe(home, {"console"}, {}, {}).inherited.empty());
}

TEST_CASE("a booted line may gain harmless words, and nothing else") {
  const Words armed{"ro", "pti=off", "pti=on", "x=1"};
  const auto difference = [&](const char* booted) {
    return line_difference(armed, parse_words(booted), {"pti=on"}).value_or("");
  };
  CHECK(difference("BOOT_IMAGE=/k ro pti=off pti=on quiet x=1").empty());
  CHECK(difference("pti=on ro pti=off pti=on x=1").empty());
  CHECK_THAT(difference("ro pti=off pti=on"), has_text("'x=1' is missing"));
  CHECK_THAT(difference("ro pti=on pti=off x=1"), has_text("out of order"));
  CHECK_THAT(difference("ro pti=off pti=on -- x=1"), has_text("missing"));
  CHECK_THAT(difference("ro pti=off pti=on x=1 nopti"), has_text("'nopti'"));
  CHECK_THAT(difference("ro pti=off pti=on x=1 pti=off"), has_text("fights"));
}

TEST_CASE("what flags ask of PTI, and what the CPU flags say") {
  CHECK(pti_requested({"mitigations=off", "pti=on"}) == true);
  CHECK(pti_requested({"pti=on", "nopti"}) == false);
  CHECK(pti_requested({"mitigations=off"}) == false);
  CHECK_FALSE(pti_requested({"quiet", "--", "pti=off"}).has_value());
  CHECK(pti_in_force("fpu pti ssbd") == true);
  CHECK(pti_in_force("fpu optional") == false);
  CHECK_FALSE(pti_in_force("").has_value());
}

TEST_CASE("releases sort by version") {
  const Strings ordered{"5.15.0-9", "5.15.0-10",     "6.7.0-rc2", "6.7.0-rc10",
                        "6.7.0",    "6.7.0-1-amd64", "6.9.1",     "6.12.0"};
  Strings releases(ordered.rbegin(), ordered.rend());
  std::ranges::sort(releases, is_older);
  CHECK(releases == ordered);
}

TEST_CASE("a bzImage gives its release and limits, and other bytes give nothing") {
  std::string image(0x1000, '\0');
  image.replace(0x202, 6, "HdrS\x0f\x02");
  image[0x1f1] = 3;
  image[0x1f5] = 1;
  image[0x20f] = 2;
  image.replace(0x238, 2, "\xff\x07");
  image.replace(0x400, 16, "6.1.0-9 (a@b) #1");
  const ImageHeader header = parse_image_header(image);
  CHECK(header.release == "6.1.0-9");
  CHECK(header.line_limit == std::size_t{2047});
  CHECK(header.least_size == 4 * 512 + 256 * 16 - 15);
  CHECK(parse_image_header("not a kernel").release.empty());
}

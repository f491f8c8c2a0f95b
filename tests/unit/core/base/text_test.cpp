#include "core/base/text.hpp"

#include "core/base/clock.hpp"
#include "property.hpp"
#include "test.hpp"

using namespace bootsift;

TEST_CASE("printable text cannot steer a terminal") {
  CHECK(printable("a\x1b[2Jb\r") == "a\uFFFD[2Jb\uFFFD");
  CHECK(printable("\xc2\x9b|\xff|\xe6\x9c") == "\uFFFD|\uFFFD|\uFFFD\uFFFD");
  CHECK(printable("月\tµs\n") == "月\tµs\n");
  CHECK(rc::check([](const std::string& text) { RC_ASSERT(printable(printable(text)) == printable(text)); }));
}

TEST_CASE("a template's values are not filled in again") {
  CHECK(fill_template("@A@ x@y @B@", {{"A", "@B@"}, {"B", "b"}}) == "@B@ x@y b");
}

TEST_CASE("only a whole, finite number is a number") {
  CHECK(to_double("1.5e3") == 1500.0);
  for (const char* const text : {"", "1,5", "1.2.3", "nan", "inf", "12ms", "1e999"}) {
    CHECK_FALSE(to_double(text));
  }
}

TEST_CASE("durations need a unit") {
  CHECK(parse_duration("1h30m") == Duration(90min));
  CHECK(parse_duration("0.5 s") == Duration(500ms));
  for (const char* const text : {"", "5", "s", "m5", "-1s", "1,5s", "5x", "1h30", "9999999d"}) {
    CHECK_FALSE(parse_duration(text));
  }
}

TEST_CASE("a duration that could be a slip is refused") {
  CHECK(parse_duration(" 1h 30m ") == Duration(90min));
  CHECK(parse_duration("1 d 2 h 3 min 4 sec 5 ms\n") == 26h + 3min + 4s + 5ms);
  for (const char* const text : {"1 30m", "1..5s", "1. 5s", "5m5m", "5m 5min", "1e3s", "-5s", "+5s", "30m1h",
                                 "5m s", "5 m in", "1h -5m", ".s", "0x10s", "1_0s", " "}) {
    INFO(text);
    CHECK_FALSE(parse_duration(text));
    CHECK_FALSE(parse_moment(text, wall_clock()));
  }
}

TEST_CASE("a time of day is its next occurrence") {
  const Timestamp now = wall_clock();
  const auto moment = parse_moment("07:00", now);
  REQUIRE(moment);
  CHECK(format_time(*moment).ends_with(" 07:00"));
  CHECK(*moment > now);
  CHECK(*moment <= now + 25h);
  CHECK(parse_moment("07:00", *moment) >= *moment + 23h);
  CHECK_FALSE(parse_moment("25:00", now));
  CHECK_FALSE(parse_moment("7:00pm", now));
  CHECK_FALSE(parse_moment("7:5", now));
  CHECK(parse_moment("7:00", now) == moment);
}

#include "core/base/number.hpp"

#include <fmt/format.h>

#include <random>

#include "machine/bench/metrics.hpp"
#include "test.hpp"

using namespace bootsift;

namespace {
Reading reading_of(const MetricRule& rule, const std::string& output) {
  const Benchmark benchmark{.name = "b", .metrics = {rule}};
  MetricReader reader(benchmark);
  reader.take(Stream::output, output);
  return reader.finish({}).at(0);
}

double number_in(const std::string& output, const std::string& regex, const std::string& decimal = "") {
  return reading_of({.name = "m", .regex = regex, .decimal = decimal}, output).value;
}

const Strings careless_captures{"= [^0-9]*([0-9.]+)", "([0-9.]+) ops", ".*([0-9]+) ops", "= (.*) ops"};
}  // namespace

TEST_CASE("a number is read whole, whichever piece of it was captured") {
  const std::map<std::string, double> numbers{{"1,234.5", 1234.5},
                                              {"1.234,5", 1234.5},
                                              {"1,234,567", 1234567},
                                              {"1.234.567", 1234567},
                                              {"3,14", 3.14},
                                              {"0,123", 0.123},
                                              {"1234,567", 1234.567},
                                              {"1.234", 1.234},
                                              {"1.2e6", 1.2e6},
                                              {"1.2E+06", 1.2e6},
                                              {"2,5e-3", 0.0025},
                                              {"1'234.5", 1234.5},
                                              {"-4.5", -4.5},
                                              {"\u22124.5", -4.5},
                                              {".5", 0.5},
                                              {"1\u202f234,5", 1234.5},
                                              {"007", 7},
                                              {"1\x1b[0m2.5", 12.5},
                                              {"\x1b[1;32m8\x1b(B\x1b[m", 8}};
  for (const auto& [printed, value] : numbers) {
    for (const auto& regex : careless_captures) {
      INFO(printed << " by " << regex);
      CHECK(number_in("x = " + printed + " ops\n", regex) == value);
    }
  }
}

TEST_CASE("what could mean two things gives no result and names the way out") {
  for (const std::string printed : {"1,234", "1,23,4", "1.2.3", "12.5,13.5", "1e999"}) {
    for (const auto& regex : careless_captures) {
      INFO(printed << " by " << regex);
      CHECK_THROWS_WITH(number_in("x = " + printed + " ops\n", regex), has_text("decimal"));
    }
  }
  CHECK(number_in("1,234 ops", "([0-9]+) ops", ".") == 1234);
  CHECK(number_in("1,234 ops", "([0-9]+) ops", ",") == 1.234);
  CHECK(number_in("1.234 ops", "([0-9]+) ops", ",") == 1234);
  CHECK_THROWS_WITH(number_in("3,14 ops", "([0-9]+) ops", "."), has_text("no result"));
  CHECK_THROWS_WITH(number_in("sha256,14 ops", "([0-9]+) ops"), has_text("end of a word"));
  CHECK_THROWS_WITH(number_in("1 234,5 ops", "([0-9,]+) ops"), has_text("1 234,5"));
  CHECK_THROWS_WITH(number_in("x = 1 234,5", "= ([0-9,]+)"), has_text("1 234,5"));
  CHECK(number_in("1 234,5 ops", "([0-9][0-9 ,]*) ops") == 1234.5);
}

TEST_CASE("punctuation and fields are no part of a number") {
  CHECK(number_in("took 1.5.\n", "took ([0-9.]+)") == 1.5);
  CHECK(number_in("done...5.2\n", "done([0-9.]+)") == 5.2);
  CHECK(number_in("got 5, 6\n", "got ([0-9.,]+)") == 5);
  CHECK(number_in("run-5\n", "([0-9]+)") == 5);
  CHECK(number_in("a,12,345,6\n", "^a,[0-9]+,([0-9]+)") == 345);
  CHECK(number_in("12,345\n", "^([0-9]+),") == 12);
  CHECK(number_in("\xef\xbb\xbf"
                  "4\r\n",
                  "^([0-9]+)$") == 4);
}

TEST_CASE("minutes and multipliers count") {
  CHECK(number_in("real 1m2.5s", "([0-9.]+)s") == 62.5);
  CHECK_THROWS_WITH(number_in("real 1m2.5s", "real ([0-9.]+)"), has_text("minutes"));
  CHECK_THROWS_WITH(number_in("1:02.50elapsed", "([0-9.]+)elapsed"), has_text("minutes"));
  CHECK(number_in("0:02.50elapsed", "([0-9.]+)elapsed") == 2.5);
  CHECK(number_in("IOPS=12.5k, BW", "IOPS=([0-9.]+)") == 12500);
}

TEST_CASE("a printed unit is converted to the metric's") {
  for (const std::string regex : {"took ([0-9.]+)", R"(took ([0-9.]+) ?(?P<unit>\S+))"}) {
    const auto in = [&](const std::string& unit, const std::string& printed) {
      return reading_of({.name = "m", .regex = regex, .unit = unit}, "took " + printed).value;
    };
    CHECK(in("ms", "500us") == Approx(0.5));
    CHECK(in("ms", "500 \u00b5s") == Approx(0.5));
    CHECK(in("ms", "7 ms") == 7);
    CHECK(in("ms", "1.5s") == 1500);
    CHECK(in("MB/s", "500 kB/sec") == Approx(0.5));
    CHECK(in("MB/s", "1 GiB/s") == Approx(1073.741824));
  }
  CHECK_THROWS_WITH(reading_of({.name = "m", .regex = R"((\d+)(?P<unit>\w+))", .unit = "ms"}, "5kB"),
                    has_text("cannot be converted"));
  const Reading unitless = reading_of({.name = "m", .regex = "took ([0-9.]+)"}, "took 250 ms");
  CHECK(unitless.value == Approx(0.25));
  CHECK(unitless.metric.unit == "s");
  CHECK(number_in("took 250 ms", "took ([0-9.]+) ms") == 250);
}

TEST_CASE("any number in any style is read rightly") {
  for (std::mt19937 random(1);
       const auto& [group, point] : {std::pair{",", "."}, {".", ","}, {"", ","}, {"'", "."}}) {
    for (int i = 0; i < 100; ++i) {
      const auto hundredths = random() >> (random() % 32);
      std::string whole = std::to_string(hundredths / 100);
      for (auto at = std::ssize(whole) - 3; at > 0; at -= 3) {
        whole.insert(at, group);
      }
      const std::string output = fmt::format("x = {}{}{:02} ops", whole, point, hundredths % 100);
      INFO(output);
      CHECK(number_in(output, careless_captures[i % 4]) == static_cast<double>(hundredths) / 100);
    }
  }
}

#include "core/base/units.hpp"

#include "machine/bench/settled_units.hpp"
#include "test.hpp"

using namespace bootsift;

namespace {
const std::string bare = "x ([0-9.]+)";
const std::string with_unit = R"(x ([0-9.]+) ?(?P<unit>.*))";

/// The values that a run would record, with each output in a boot of its own.
std::vector<double> settled(MetricRule rule, const Strings& outputs) {
  rule.name = "m";
  const Benchmark benchmark{.name = "b", .metrics = {rule}};
  std::vector<Metric> known;
  std::string words;
  std::vector<double> values;
  for (const auto& output : outputs) {
    MetricReader reader(benchmark);
    reader.take(Stream::output, "x " + output + "\n");
    const auto readings = reader.finish({});
    SettledUnits units(known, words);
    const Reading reading = units.settle(readings, reader.loose_words()).at(0);
    add_once(known, reading.metric);
    REQUIRE(known.size() == 1);
    words = units.words_text();
    values.push_back(reading.value);
  }
  return values;
}

const std::vector<MetricRule> every_kind_of_rule{{.regex = bare},
                                                 {.regex = bare, .unit = "points"},
                                                 {.regex = bare, .unit = "ops/s"},
                                                 {.regex = bare, .unit = "MB/s"},
                                                 {.regex = bare, .unit = "ms"},
                                                 {.regex = bare, .unit = "MB/s", .printed_in = "KiB/s"},
                                                 {.regex = with_unit, .unit = "{unit}"}};
}  // namespace

TEST_CASE("a printed prefix is converted to the metric's unit") {
  const std::vector<std::tuple<std::string, std::string, double>> cases{
      {"Mbps", "1.2 Gbps", 1200},
      {"Mbit/s", "1.2 Gb/s", 1200},
      {"MB/s", "8 Mbps", 1},
      {"MFLOPS", "2 GFlops", 2000},
      {"ops/s", "2 Kops/s", 2000},
      {"ops/s", "2 k ops/sec", 2000},
      {"ops/s", "12.5k req/s", 12500},
      {"Kops/s", "2 Mreq/s", 2000},
      {"ops/s", "2 Kiops/s", 2000},
      {"req/s", "120 requests per minute", 2},
      {"ops/s", "2 million ops", 2e6},
      {"widgets", "2 Miwidgets", 2097152},
      {"J", "500 mJ", 0.5},
      {"mW", "500 \u00b5W", 0.5},
      {"us/op", "2 ms", 2000},
      {"Mbps", "2 (Gbps)", 2000},
      {"KiB/s", "2M", 2048},
      {"Keys/s", "2k", 2000},
      {"ms", "2\u00a0s", 2000},
      {"req/s", "7 requests per second", 7},
      {"ops/s", "7 Messages/s", 7},
      {"points", "7 Mops/s", 7},
      {"mb/s", "7 MB/s", 7},
      {"kb/s", "7 KB/s", 7},
      {"s", "7 (min 3)", 7},
      {"misses", "7 Misses", 7}};
  for (const auto& [unit, printed, value] : cases) {
    INFO(printed << " in " << unit);
    CHECK(settled({.regex = bare, .unit = unit}, {printed}).at(0) == Approx(value));
  }
}

TEST_CASE("a prefix outside the captured unit counts, and one inside it counts once") {
  CHECK(settled({.regex = R"(x ([0-9.]+)k? (?P<unit>\S+))", .unit = "req/s"}, {"2k req/s"}).at(0) == 2000);
  CHECK(settled({.regex = R"(x ([0-9.]+) .*(?P<unit>ops))", .unit = "ops"}, {"2 Mops"}).at(0) == 2e6);
  CHECK(settled({.regex = R"(x ([0-9.]+)(?P<unit>[kM]?))", .unit = "ops"}, {"9", "2k"}).at(1) == 2000);
  CHECK(settled({.regex = R"(x ([0-9.]+) (?P<unit>\w+))", .unit = "{unit}"}, {"9 MB/s", "2 GB/s"}).at(1) ==
        2000);
}

TEST_CASE("a prefix that could mean two things gives no result") {
  for (const auto& [unit, printed] :
       {std::pair{"ops/s", "5 mops/s"}, {"Gbps", "5 mbps"}, {"mb/s", "5 GB/s"}, {"s", "1.5m"}}) {
    INFO(printed);
    CHECK_THROWS_WITH(settled({.regex = bare, .unit = unit}, {printed}), has_text("not clear"));
  }
}

TEST_CASE("a change of prefix keeps the ratio, whatever the metric says of its unit") {
  const std::vector<std::tuple<std::string, std::string, double>> changes{
      {"500 Mbps", "1 Gbps", 2},         {"500 Kops/s", "1 Mops/s", 2}, {"500k req/s", "1M req/s", 2},
      {"512 KiB/s", "1 MiB/s", 2},       {"500 us", "1 ms", 2},         {"500 mJ", "1 J", 2},
      {"500 Kwidgets", "1 Mwidgets", 2}, {"1 MIPS", "2 GIPS", 2000},    {"2 apples", "1 apple", 0.5}};
  for (const auto& rule : every_kind_of_rule) {
    for (const auto& [first, second, ratio] : changes) {
      INFO(first << " then " << second << " as '" << rule.unit << "' from '" << rule.printed_in << "'");
      const auto values = settled(rule, {first, second});
      CHECK(values.at(1) / values.at(0) == Approx(ratio));
    }
  }
}

TEST_CASE("a word that changes to one that cannot be converted gives no result") {
  for (const auto& rule : every_kind_of_rule) {
    for (const auto& [first, second] : {std::pair{"5 apples", "5 pears"},
                                        {"5 ops/s", "5 MB/s"},
                                        {"5 ms", "5 kB"},
                                        {"5", "5 Kwidgets"},
                                        {"5 ops/s", "5 req/s"},
                                        {"5 mfoo", "5 Mfoo"}}) {
      INFO(first << " then " << second << " as '" << rule.unit << "' from '" << rule.printed_in << "'");
      CHECK_THROWS_WITH(settled(rule, {first, second}), has_text("cannot be converted"));
    }
  }
  CHECK_THROWS_WITH(settled({.regex = bare, .unit = "MB/s"}, {"999", "1.2k"}),
                    has_text("cannot be converted"));
}

TEST_CASE("a multiplier may come and go") {
  for (const std::string unit : {"", "ops/s", "points"}) {
    CHECK(settled({.regex = bare, .unit = unit}, {"999 req/s", "1.5k req/s"}) ==
          std::vector<double>{999, 1500});
    CHECK(settled({.regex = bare, .unit = unit}, {"1.5k", "999"}) == std::vector<double>{1500, 999});
  }
}

TEST_CASE("a run that began with no unit and no words goes on") {
  SettledUnits units({{"b", "m", ""}}, "");
  CHECK(units.settle({{{"b", "m", "Mbps"}, 900}}, {}).at(0).value == 900);
  const Reading later = units.settle({{{"b", "m", "Gbps"}, 2}}, {}).at(0);
  CHECK(later.value == 2000);
  CHECK(later.metric.unit.empty());
}

TEST_CASE("printed_in corrects a tool that prints kB for KiB") {
  CHECK(settled({.regex = bare, .unit = "B/s", .printed_in = "KiB/s"}, {"2 kB/s"}).at(0) == 2048);
}

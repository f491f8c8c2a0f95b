#include "machine/bench/metrics.hpp"

#include "test.hpp"

using namespace bootsift;

namespace {
double read_one(const std::string& regex, const std::string& output, const std::string& errors = "") {
  const Benchmark benchmark{.name = "b", .metrics = {{.name = "m", .regex = regex}}};
  MetricReader reader(benchmark);
  for (std::size_t at = 0; at < output.size(); at += 4099) {
    reader.take(Stream::output, std::string_view(output).substr(at, 4099));
  }
  reader.take(Stream::errors, errors);
  return reader.finish({}).at(0).value;
}
}  // namespace

TEST_CASE("the last match wins, and standard output before standard error") {
  CHECK(read_one("^t=([0-9.]+)", "t=1\nt=2.5\nat=9\n", "t=3\n") == 2.5);
  CHECK(read_one("t=([0-9.]+)", "nothing\n", "t=3\n") == 3);
  CHECK(read_one("a.b([0-9]+)",
                 "a\xff"
                 "b4") == 4);
  CHECK_THROWS_WITH(read_one("t=([0-9.]+)", "done"), has_text("no result"));
  CHECK_THROWS_WITH(read_one("t=(\\S+)", "t=nan"), has_text("not a number"));
}

TEST_CASE("a match is found anywhere in a flood") {
  std::string noise;
  while (noise.size() < 3 * mebibyte) {
    noise += "some chatter that goes on\n";
  }
  CHECK(read_one("t=([0-9]+)", "t=1\n" + noise + "t=22\n" + noise) == 22);
}

namespace {
std::map<std::string, double> read_all(const Benchmark& benchmark, const std::string& output) {
  MetricReader reader(benchmark);
  for (std::size_t at = 0; at < output.size(); at += 4099) {
    reader.take(Stream::output, std::string_view(output).substr(at, 4099));
  }
  std::map<std::string, double> values;
  for (const auto& reading : reader.finish({})) {
    values[reading.metric.name] = reading.value;
  }
  return values;
}

const Benchmark by_section{.metrics = {{.name = "{test}-x{n}",
                                        .regex = R"(^(?P<test>.+): (\d+))",
                                        .section = R"(^with (?P<n>\d+))"}},
                           .errors = {"^aborted"}};
}  // namespace

TEST_CASE("names come from the match and from its section") {
  CHECK(read_all(by_section, "Early: 1\nwith 1\nA (b): 2\nA (b): 3\nwith 8\nA (b): 4\n\xff: 5\n") ==
        std::map<std::string, double>{{"a-b-x1", 3}, {"a-b-x8", 4}, {"\ufffd-x8", 5}});
  CHECK_THROWS_WITH(read_all(by_section, "with 1\nA b: 2\na-b: 3\n"), has_text("two metrics"));
}

TEST_CASE("sections and errors hold across the windows of a flood") {
  const std::string lines(mebibyte - 1000, '\n');
  const std::string output = "with 1\n" + lines + "a: 1\nwith 2\n" + lines + lines + "a: 2\n";
  CHECK(read_all(by_section, output) == std::map<std::string, double>{{"a-x1", 1}, {"a-x2", 2}});
  CHECK_THROWS_WITH(read_all(by_section, "aborted early\n" + output), has_text("aborted early"));
}

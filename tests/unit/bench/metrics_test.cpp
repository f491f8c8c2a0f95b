#include "bench/metrics.hpp"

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

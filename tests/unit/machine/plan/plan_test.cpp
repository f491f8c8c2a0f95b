#include "core/model/config.hpp"
#include "machine/plan/read_plan.hpp"
#include "test.hpp"

using namespace bootsift;

namespace {
Plan plan_with(const std::string& text) {
  return parse_plan(text + "\n[[benchmark]]\nuse = 'syscall'\n", "p.toml");
}

Strings config_names(const Plan& plan) {
  Strings names;
  const auto find = [](const KernelPattern& pattern) {
    return std::vector<Kernel>{{pattern.text, pattern.text}};
  };
  for (const auto& config : expand_configs(plan, find, {}).configs) {
    names.push_back(config.name);
  }
  return names;
}
}  // namespace

TEST_CASE("configs are kernels x axes in the order written, then the rows") {
  const Plan plan = plan_with(
      "[matrix]\nkernels = ['b', 'a']\n[matrix.flags]\nz = ['', 'z']\ny = ['y=0', 'y=1']\n"
      "[[config]]\nkernel = 'a'\nflags = 'y=0'\n[[config]]\nname = 'mine'");
  CHECK(config_names(plan) == Strings{"b y=0", "b y=1", "b z y=0", "b z y=1", "a y=0", "a y=1", "a z y=0",
                                      "a z y=1", "a y=0 #2", "mine"});
}

TEST_CASE("a matrix past the limit is refused before it is built") {
  std::string text = "[matrix.flags]\n";
  for (int axis = 0; axis < 70; ++axis) {
    text += "a" + std::to_string(axis) + " = ['x', 'y']\n";
  }
  CHECK_THROWS_WITH(config_names(plan_with(text)), has_text("more than 10000 configs"));
}

TEST_CASE("a plan's own keys override [measure] and the preset") {
  const Plan plan = parse_plan(
      "[matrix]\nflags = ['a', 'b']\n[measure]\nsamples = 7\nwarmup = 2\n"
      "[[benchmark]]\nuse = 'pipe'\nwarmup = 0\nparams = { seconds = 0.25 }",
      "p.toml");
  const Benchmark& benchmark = plan.benchmarks.at(0);
  CHECK(benchmark.name == "pipe");
  CHECK(benchmark.samples == 7);
  CHECK(benchmark.warmup == 0);
  CHECK(benchmark.params.at("seconds") == "0.25");
}

TEST_CASE("errors give the line and what to write") {
  CHECK_THROWS_WITH(plan_with("[matrix]\nkernel = ['a']"), has_text("p.toml:2") && has_text("'kernels'"));
  CHECK_THROWS_WITH(plan_with("[matrix]\nflags = ['a=\"b']"),
                    has_text("p.toml:2") && has_text("never closed"));
  CHECK_THROWS_WITH(plan_with("[measure]\n\nsettle = 5"), has_text("p.toml:3") && has_text("\"30s\""));
  CHECK_THROWS_WITH(plan_with("name = \"\\d\""), has_text("p.toml:1") && has_text("single quotes"));
  CHECK_THROWS_WITH(plan_with(""), has_text("nothing to vary"));
}

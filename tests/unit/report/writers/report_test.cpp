#include "report/analysis/report.hpp"

#include <rapidcheck.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/stats/made_results.hpp"
#include "report/analysis/analysis.hpp"
#include "report/writers/text_width.hpp"
#include "test.hpp"

namespace bootsift {
namespace {

ReportInput pti_run(const Strings& kernels = {"6.1.0"}) {
  ReportInput input{.name = "pti", .run = 1, .state = Phase::done, .method = Method::grub, .boots = 11};
  input.results.metrics = {{"syscall", "time", "ns"},
                           {"redis", "get", "req/s", Better::higher},
                           {"build", "elapsed", "s"},
                           {"build", "system", "s", Better::lower, false}};
  for (const auto& kernel : kernels) {
    for (const bool pti : {false, true}) {
      ConfigResult config = made_config(
          kernel, pti ? "pti=on" : "pti=off",
          {boots_near(pti ? 118 : 100), boots_near(pti ? 900 : 1000), boots_near(60), {0, 0, 0, 0, 0}});
      config.pti = pti;
      config.facts = {{{"cpu", "Xeon"}, {"smt", "on"}, {"kernel_build", "built-" + kernel}},
                      {{"meltdown", pti ? "Mitigation: PTI" : "Vulnerable"}}};
      input.results.configs.push_back(config);
    }
  }
  return input;
}

std::string text_of(const ReportInput& input) { return text_report(input, analyse(input)); }
std::string json_of(const ReportInput& input) { return json_report(input, analyse(input)); }
std::string warnings_of(const ReportInput& input) { return join(analyse(input).warnings, "\n"); }

std::size_t occurrences(const std::string& text, const std::string& part) {
  return (text.size() - replace_all(text, part, "").size()) / part.size();
}

}  // namespace

TEST_CASE("the text opens with the answer") {
  const std::string text = text_of(pti_run());
  CHECK(join(split(text), " ")
            .starts_with(
                "pti=on vs pti=off: 2 of 3 benchmarks worse (syscall 1.180x the time, redis 0.900x the "
                "rate); overall 0.914x the speed --- "));
  CHECK_THAT(join(split(text), " "), has_text("redis (req/s) 1000 900.0 0.900x 0.898 to 0.902 worse"));
  CHECK_THAT(join(split(text), " "), has_text("build.system (s) 0 0 - overall"));
  CHECK_THAT(join(split(text), " "), has_text("6.1.0 pti=on 5 verified on measured"));
  CHECK(warnings_of(pti_run()).empty());
}

TEST_CASE("with several kernels the answer names both sides, flags first") {
  const Strings answer = texts_of(analyse(pti_run({"6.1.0", "6.12.0"})).answer);
  REQUIRE(answer.size() == 4);
  CHECK(answer[1].starts_with("pti=on vs pti=off, on 6.12.0: 2 of 3 benchmarks worse (syscall 1.180x"));
  CHECK(answer[2] == "6.12.0 vs 6.1.0, with pti=off: 3 of 3 benchmarks same");
  CHECK(text_of(pti_run({"6.1.0-41-amd64", "6.12.0"}))
            .starts_with("pti=on vs pti=off, on 6.1.0-41-amd64:\n  2 of 3 benchmarks worse"));
}

TEST_CASE("each fact is given once, for all that share it") {
  const std::string text = text_of(pti_run({"6.1.0", "6.12.0"}));
  CHECK(occurrences(text, "Xeon") == 1);
  CHECK(occurrences(text, "built-6.12.0") == 1);
  CHECK(occurrences(text, "Mitigation: PTI") == 1);
  CHECK_THAT(text, has_text("Mitigation: PTI  6.1.0 pti=on, 6.12.0 pti=on\n"));
}

TEST_CASE("a run in progress claims no more than it has") {
  ReportInput input = pti_run();
  input.state = Phase::running;
  input.results.configs = {made_config("k", "a"), made_config("k", "b")};
  CHECK(text_of(input).starts_with("No results yet.\n\nThe run is running.\n"));
  input.results.configs[0] = made_config("k", "a", {{123}});
  CHECK(text_of(input).starts_with("Nothing to compare yet: only k a has results."));
  CHECK_THAT(text_of(input), has_text("123.0"));
  input.results.configs[1] = made_config("k", "b", {{200}});
  CHECK(join(split(text_of(input)), " ")
            .starts_with("b vs a: 1 of 1 benchmark inconclusive; syscall 1.626x the time, which may be "
                         "chance (provisional)"));
}

TEST_CASE("the JSON report has the documented fields") {
  const auto report = nlohmann::json::parse(json_of(pti_run()));
  CHECK(report.at("format") == 1);
  CHECK(report.at("boots") == 11);
  const auto& config = report.at("configs").at(1);
  CHECK(config.at("pti") == true);
  CHECK(config.at("smt") == "on");
  CHECK(config.at("vulnerabilities").at("meltdown") == "Mitigation: PTI");
  CHECK(config.at("samples").at(0).at("boots").at(2).at("values").at(0) == 118.0);
  REQUIRE(report.at("comparisons").size() == 3);
  const auto& redis = report.at("comparisons").at(1);
  CHECK(redis.at("baseline") == "6.1.0 pti=off");
  CHECK(redis.at("better") == "higher");
  CHECK(redis.at("verdict") == "worse");
  CHECK(redis.at("provisional") == false);
  CHECK(redis.at("change_percent").get<double>() == Approx(-10));
  CHECK(redis.at("interval_percent").at(0).get<double>() == Approx(-10.207).margin(0.001));
  CHECK(report.at("comparisons").at(2).at("beside").at(0).at("metric") == "system");
  CHECK(report.at("summary").at(0).at("geomean_ratio").get<double>() == Approx(0.91366).margin(1e-5));
}

TEST_CASE("a change from zero has a verdict and no percentage") {
  ReportInput input = pti_run();
  for (auto& boot : input.results.configs[0].samples[0]) {
    boot.values = {0};
  }
  const auto comparison = nlohmann::json::parse(json_of(input)).at("comparisons").at(0);
  CHECK(comparison.at("verdict") == "worse");
  CHECK(comparison.at("baseline_value") == 0);
  CHECK(comparison.at("change_percent").is_null());
  CHECK(comparison.at("interval_percent").is_null());
  CHECK_THAT(texts_of(analyse(input).answer).at(0),
             has_text("2 of 3 benchmarks worse (syscall from 0 to 118.0 ns,"));
}

TEST_CASE("failures are warned of, and a lost baseline is replaced") {
  ReportInput input = pti_run({"old", "new"});
  auto& configs = input.results.configs;
  configs[0] = made_config("old", "pti=off");
  configs[0].status = ConfigStatus::failed_to_boot;
  configs[0].last_words = "Kernel panic\nRebooting";
  configs[2].failures = {{"redis", "timed out", 2}};
  configs[3].status = ConfigStatus::mismatch;
  configs[3].problem = "pti=on is missing";
  CHECK(analyse(input).warnings ==
        Strings{"old pti=off failed to boot.", "redis failed in 2 boots of new pti=off: timed out",
                "new pti=on did not boot as asked (mismatch): pti=on is missing",
                "old pti=off has no results, so old pti=on takes its place as a reference."});
  CHECK_THAT(text_of(input), has_text("  | Kernel panic\n  | Rebooting\n"));
}

TEST_CASE("a mitigation flag with no visible effect is warned of") {
  ReportInput input = pti_run();
  ConfigResult& config = input.results.configs[1];
  config.facts = input.results.configs[0].facts;
  CHECK(warnings_of(input).empty());
  config.pti = false;
  CHECK_THAT(warnings_of(input), has_text("pti=on may have had no effect"));
  config.flags = "pti=off mitigations=off";
  CHECK(warnings_of(input).starts_with("mitigations=off may have had no effect"));
  config.flags = "pti=off quiet";
  CHECK(warnings_of(input).empty());
}

TEST_CASE("a QEMU guest is named as one") {
  ReportInput input = pti_run();
  input.results.configs[0].facts.system["product"] = "QEMU Standard PC";
  CHECK_THAT(warnings_of(input), has_text("may belong to the emulator"));
}

TEST_CASE("long names are wrapped whole") {
  ReportInput input = pti_run();
  input.results.metrics[0].benchmark = std::string(300, '@');
  // Among the largest changes, and in the table.
  CHECK(occurrences(text_of(input), "@") == 2 * 300);
}

TEST_CASE("any bytes and numbers give valid JSON and printable text of 80 columns") {
  CHECK(rc::check([](const std::string& name, const std::string& detail, double first, double second) {
    ReportInput input = pti_run({name, detail});
    input.name = input.reason = name;
    input.warnings = {detail};
    input.results.metrics[0] = {name, detail, detail};
    ConfigResult& config = input.results.configs[1];
    config.problem = config.last_words = config.facts.system[name] = detail;
    config.facts.vulnerabilities[detail] = name;
    config.samples[0] = {{1, {first}}, {2, {second}}};
    RC_ASSERT(nlohmann::json::accept(json_of(input)));
    const std::string text = text_of(input);
    RC_ASSERT(printable(text) == text);
    for (const auto& line : split(text, "\n")) {
      RC_ASSERT(text_width(line) <= 80);
    }
  }));
}

}  // namespace bootsift

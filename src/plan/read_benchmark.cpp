#include "plan/read_benchmark.hpp"

#include <algorithm>

#include "plan/pattern.hpp"
#include "system/embedded.hpp"

namespace bootsift {
namespace {

constexpr std::string_view benchmark_keys =
    "name description command metric init setup ready prepare teardown timeout ready_timeout samples warmup "
    "user env params";

MetricRule read_metric(const Value& table) {
  const Section section(table, "a metric", "name regex unit better");
  const Value regex = section.require("regex", "'result: ([0-9.]+)'");
  if (const auto problem = Pattern(regex.text()).problem()) {
    throw regex.error(*problem);
  }
  const auto name = section.find("name");
  const Value better = section.require("better", R"("higher" (or "lower"))");
  MetricRule rule{.name = name ? name->name() : "value",
                  .regex = regex.text(),
                  .better = better.choice({"higher", "lower"}) == "higher" ? Better::higher : Better::lower};
  section.read("unit", rule.unit);
  return rule;
}

std::vector<MetricRule> read_metrics(const Value& tables) {
  std::vector<MetricRule> rules;
  for (const auto& table : tables.items()) {
    rules.push_back(read_metric(table));
    if (std::ranges::count(rules, rules.back().name, &MetricRule::name) > 1) {
      throw table.error(
          fmt::format("two metrics are named '{}'. Give each its own name.", rules.back().name));
    }
  }
  return rules;
}

void apply_keys(const Section& section, Benchmark& benchmark) {
  if (const auto name = section.find("name")) {
    benchmark.name = name->name();
  }
  section.read("description", benchmark.description);
  section.read("command", benchmark.command);
  section.read("init", benchmark.init);
  section.read("setup", benchmark.setup);
  section.read("ready", benchmark.ready);
  section.read("prepare", benchmark.prepare);
  section.read("teardown", benchmark.teardown);
  section.read("timeout", benchmark.timeout, 1ms);
  benchmark.ready_timeout = std::min(benchmark.ready_timeout, benchmark.timeout);
  section.read("ready_timeout", benchmark.ready_timeout, 1ms);
  section.read("user", benchmark.user);
  read_sampling(section, benchmark);
  if (const auto metrics = section.find("metric")) {
    benchmark.metrics = read_metrics(*metrics);
  }
  for (const auto& [key, field] : {std::pair{"env", &benchmark.env}, {"params", &benchmark.params}}) {
    if (const auto table = section.find(key)) {
      Variables given = table->variables();
      given.merge(*field);
      *field = given;
    }
  }
}

Strings preset_names() {
  Strings names;
  for (const auto& [path, text] : embedded_files()) {
    if (path.starts_with("presets/")) {
      names.push_back(fs::path(std::string(path)).stem().string());
    }
  }
  return names;
}

void apply_preset(const Value& use, const std::string& name, const fs::path& directory,
                  Benchmark& benchmark) {
  const bool is_file = name.ends_with(".toml");
  const std::string file = is_file ? fs::absolute(name, directory).string() : "presets/" + name + ".toml";
  if (is_file ? !is_present(file) : !embedded_files().contains(file)) {
    throw use.error(fmt::format("there is no benchmark '{}'.{} Use a preset file's path, or one of: {}.",
                                name, suggestion(name, preset_names()), join(preset_names(), ", ")));
  }
  const toml::table preset =
      parse_toml(is_file ? read_file(file, mebibyte) : std::string(embedded_files().at(file)), file);
  benchmark.name = fs::path(file).stem().string();
  apply_keys(Section(Value(preset, name), "a preset", benchmark_keys), benchmark);
}

void check_params(const Value& params, const Benchmark& preset) {
  Strings known;
  for (const auto& [name, value] : preset.params) {
    known.push_back(name);
  }
  [[maybe_unused]] const Section checked(params, fmt::format("the params of '{}'", preset.name),
                                         join(known, " "));
}

Benchmark read_one_benchmark(const Value& table, Benchmark benchmark, const fs::path& directory) {
  const Section section(table, "[[benchmark]]", fmt::format("use {}", benchmark_keys));
  if (const auto use = section.find("use")) {
    apply_preset(*use, use->name(), directory, benchmark);
    if (const auto params = section.find("params"); params && !section.find("command")) {
      check_params(*params, benchmark);
    }
  }
  apply_keys(section, benchmark);
  if (trim(benchmark.command).empty()) {
    throw table.error(R"([[benchmark]] needs something to run. Add command = "..." or use = "syscall".)");
  }
  if (benchmark.name.empty()) {
    benchmark.name = fs::path(split(benchmark.command).front()).filename().string();
  }
  return benchmark;
}

}  // namespace

void read_sampling(const Section& section, Benchmark& benchmark) {
  section.read("samples", benchmark.samples, 1, 100'000);
  section.read("warmup", benchmark.warmup, 0, 100'000);
}

std::vector<Benchmark> read_benchmarks(const Value& tables, const Benchmark& defaults,
                                       const fs::path& directory) {
  std::vector<Benchmark> benchmarks;
  for (const auto& table : tables.items()) {
    benchmarks.push_back(read_one_benchmark(table, defaults, directory));
    if (const auto& name = benchmarks.back().name;
        std::ranges::count(benchmarks, name, &Benchmark::name) > 1) {
      throw table.error(
          fmt::format("two benchmarks are named '{}'. Give this one its own: name = \"...\"", name));
    }
  }
  return benchmarks;
}

Benchmark preset_benchmark(const Value& origin, const std::string& name, Benchmark defaults,
                           const fs::path& directory) {
  apply_preset(origin, name, directory, defaults);
  return defaults;
}

}  // namespace bootsift

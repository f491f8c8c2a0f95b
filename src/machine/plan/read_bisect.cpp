#include "machine/plan/read_bisect.hpp"

#include <algorithm>

#include "core/base/pattern.hpp"
#include "machine/plan/read_benchmark.hpp"

namespace bootsift {
namespace {

/// Whether a metric's name, which may hold {placeholders}, could come out as `wanted`.
bool could_give(const std::string& name, const std::string& wanted) {
  if (placeholders(name).empty()) {
    return name == wanted;
  }
  return matches_glob(fill_placeholders(name, [](const auto&) { return "*"; }), wanted);
}

/// With nothing `wanted`, the benchmark must have just one metric, of a fixed name.
bool picks_one_metric(const std::string& wanted, const Strings& metrics) {
  if (wanted.empty()) {
    return metrics.size() == 1 && placeholders(metrics.front()).empty();
  }
  return !contains(wanted, "{") &&
         std::ranges::any_of(metrics, [&](const auto& name) { return could_give(name, wanted); });
}

void choose_metric(const Value& named, const std::string& wanted, Plan& plan) {
  Benchmark& benchmark = plan.benchmarks.front();
  Strings metrics = names_of(benchmark.metrics);
  if (metrics.empty()) {
    metrics = wanted.empty() ? Strings{"elapsed"} : Strings{"elapsed", "user", "system"};
  }
  if (!picks_one_metric(wanted, metrics)) {
    throw named.error(fmt::format(
        "say which metric of '{0}' decides, as in benchmark = \"{0}.{1}\". It has: {2}.{3}", benchmark.name,
        metrics.front(), join(metrics, ", "),
        contains(join(metrics, ""), "{") ? " `bootsift try` on a matrix plan shows the names in full." : ""));
  }
  plan.bisect->metric = wanted.empty() ? metrics.front() : wanted;
  benchmark.deciding_metric = plan.bisect->metric;
}

void choose_benchmark(const Value& named, const Benchmark& defaults, Plan& plan) {
  const std::string text = named.name();
  if (plan.benchmarks.empty()) {
    plan.benchmarks = {preset_benchmark(named, text.substr(0, text.find('.')), defaults, plan.origin)};
  }
  auto chosen = std::ranges::find(plan.benchmarks, text, &Benchmark::name);
  if (chosen == plan.benchmarks.end()) {
    chosen = std::ranges::find_if(plan.benchmarks,
                                  [&](const auto& each) { return text.starts_with(each.name + "."); });
  }
  if (chosen == plan.benchmarks.end()) {
    const Strings names = names_of(plan.benchmarks);
    throw named.error(
        fmt::format("the plan has no benchmark '{}'. Write one of: {}.", text, join(names, ", ")));
  }
  const std::string metric = text.substr(std::min(text.size(), chosen->name.size() + 1));
  plan.benchmarks = {*chosen};
  choose_metric(named, metric, plan);
}

void read_signal(const Section& section, const Benchmark& defaults, Plan& plan) {
  const auto benchmark = section.find("benchmark");
  const auto test = section.find("test");
  if (benchmark && test) {
    throw test->error("a bisection is decided by a 'benchmark' or by a 'test'. Remove one of the two.");
  }
  if (benchmark) {
    plan.bisect->signal = Signal::metric;
    choose_benchmark(*benchmark, defaults, plan);
  } else if (test) {
    plan.bisect->signal = Signal::test;
    Benchmark command = defaults;
    command.name = "test";
    command.command = test->text();
    command.is_test = true;
    command.samples = defaults.samples.value_or(1);
    command.warmup = 0;
    plan.benchmarks = {command};
  } else {
    plan.bisect->ignores_benchmarks = !plan.benchmarks.empty();
    plan.benchmarks.clear();
  }
  for (auto& chosen : plan.benchmarks) {
    section.read("timeout", chosen.timeout, 1ms);
  }
}

KernelPattern read_end(const Section& section, std::string_view key, const Plan& plan) {
  const Value value = section.require(key, "\"...\"");
  if (plan.bisect->over == Over::flags) {
    return {format_words(value.words()), value.where()};
  }
  if (plan.bisect->over == Over::kconfig) {
    return {read_paths(value, plan.origin).at(0), value.where()};
  }
  return {value.name(), value.where()};
}

}  // namespace

Strings read_paths(const Value& list, const Origin& origin) {
  Strings paths;
  for (const auto& item : list.items()) {
    const std::string name = item.name();
    const std::string expanded = name.starts_with("~/") ? origin.env.at("HOME") + name.substr(1) : name;
    const fs::path path = fs::absolute(expanded, origin.directory);
    if (!is_present(path)) {
      throw item.error(fmt::format("there is no {}. Paths start from the plan's directory.", path.string()));
    }
    paths.push_back(fs::canonical(path).string());
  }
  if (paths.empty() && list.key() != "patches") {
    throw list.error(fmt::format("'{}' needs a path.", list.key()));
  }
  return paths;
}

void read_build(const Value& table, Plan& plan) {
  const Section section(table, "[build]",
                        "repo kconfig patches configure command post initrd jobs timeout env");
  BuildSettings& build = plan.build;
  if (const auto repo = section.find("repo")) {
    build.repo = read_paths(*repo, plan.origin).at(0);
  }
  if (const auto kconfig = section.find("kconfig")) {
    build.kconfig = kconfig->text() == "running" ? "running" : read_paths(*kconfig, plan.origin).at(0);
  }
  if (const auto patches = section.find("patches")) {
    build.patches = read_paths(*patches, plan.origin);
  }
  section.read("configure", build.configure);
  section.read("command", build.command);
  section.read("post", build.post);
  section.read("initrd", build.initrd);
  section.read("jobs", build.jobs, 1, 4096);
  section.read("timeout", build.timeout, 1s);
  if (const auto env = section.find("env")) {
    build.env = env->variables();
  }
}

void read_bisect(const Value& table, const Benchmark& defaults, Plan& plan) {
  const Section section(table, "[bisect]",
                        "over repo good bad paths patches kernel flags remove benchmark test timeout "
                        "confidence direction on_timeout");
  if (plan.matrix || !plan.rows.empty()) {
    throw table.error("a plan is a matrix or a bisection, not both. Move [bisect] to a plan of its own.");
  }
  BisectSettings& bisect = plan.bisect.emplace();
  const Value over = section.require("over", "\"commits\"");
  bisect.over = over.choice<Over>();
  const bool builds = is_among(bisect.over, {Over::commits, Over::kconfig});
  for (const auto& [key, applies] : {std::pair{"repo", builds},
                                     {"patches", builds},
                                     {"paths", bisect.over == Over::commits},
                                     {"kernel", bisect.over == Over::flags}}) {
    if (const auto value = section.find(key); value && !applies) {
      throw value->error(
          fmt::format("'{}' has no use with over = \"{}\". Remove it.", key, spelling(bisect.over)));
    }
  }
  if (builds && (section.find("repo") || plan.build.repo.empty())) {
    plan.build.repo = read_paths(section.require("repo", "\"../linux\""), plan.origin).at(0);
  }
  if (const auto patches = section.find("patches")) {
    const Strings more = read_paths(*patches, plan.origin);
    plan.build.patches.insert(plan.build.patches.end(), more.begin(), more.end());
  }
  bisect.good = read_end(section, "good", plan);
  bisect.bad = read_end(section, "bad", plan);
  read_signal(section, defaults, plan);
  const auto kernel = section.find("kernel");
  bisect.kernel =
      kernel ? KernelPattern{kernel->name(), kernel->where()} : KernelPattern{.where = over.where()};
  if (const auto flags = section.find("flags")) {
    bisect.flags = flags->words();
  }
  if (const auto remove = section.find("remove")) {
    plan.remove = remove->words();
  }
  if (const auto paths = section.find("paths")) {
    bisect.paths = paths->texts();
  }
  if (const auto confidence = section.find("confidence")) {
    bisect.confidence = confidence->number(0.5, 0.999999);
  }
  if (const auto direction = section.find("direction")) {
    bisect.seeks_improvement = direction->choice({"worse", "better"}) == "better";
  }
  if (const auto on_timeout = section.find("on_timeout")) {
    bisect.timeout_is_bad = on_timeout->choice({"bad", "skip"}) == "bad";
  }
}

}  // namespace bootsift

#include "machine/plan/read_bisect.hpp"

#include <algorithm>

#include "core/base/pattern.hpp"
#include "core/model/bisect_log.hpp"
#include "machine/plan/read_benchmark.hpp"
#include "machine/plan/read_kernels.hpp"
#include "machine/system/files.hpp"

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

void choose_metric(const Value& named, std::string wanted, Plan& plan) {
  Benchmark& benchmark = plan.benchmarks.front();
  if (wanted.empty() && benchmark.probe == Probe::boot_time) {
    wanted = "total";
  }
  Strings metrics;
  for (const auto& rule : benchmark.metrics) {
    if (rule.judged || !wanted.empty() || std::ranges::none_of(benchmark.metrics, &MetricRule::judged)) {
      metrics.push_back(rule.name);
    }
  }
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
  if (const auto judge = section.find("judge")) {
    if (judge->choice({"hand"}) == "hand" && (benchmark || test)) {
      throw judge->error("with judge = \"hand\", no 'benchmark' or 'test' decides. Remove one of the two.");
    }
    plan.bisect->signal = Signal::hand;
    plan.benchmarks.clear();
  } else if (benchmark) {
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
  switch (plan.bisect->over) {
    case Over::flags:
      return {format_words(value.words()), value.where()};
    case Over::kconfig:
      return {read_path(value, plan.origin), value.where()};
    case Over::kernels:
      return read_kernel_pattern(value);
    case Over::commits:
    case Over::patches:
      break;
  }
  return {value.name(), value.where()};
}

void add_revisions(const Section& section, std::string_view key, std::vector<KernelPattern>& list) {
  if (const auto value = section.find(key)) {
    for (const auto& item : value->items()) {
      list.push_back({item.name(), item.where()});
    }
  }
}

void read_steering(const Section& section, Plan& plan) {
  Steering& steering = plan.steering;
  if (plan.bisect->over == Over::commits) {
    add_revisions(section, "good", steering.good);
    if (section.find("bad")) {
      steering.bad.push_back(read_end(section, "bad", plan));
    }
  }
  add_revisions(section, "skip", steering.skip);
  add_revisions(section, "suspects", steering.suspects);
  if (const auto log = section.find("log")) {
    const std::string file = read_path(*log, plan.origin);
    const Steering logged = parse_bisect_log(read_file(file, 16 * mebibyte), file);
    std::ranges::copy(logged.good, std::back_inserter(steering.good));
    std::ranges::copy(logged.bad, std::back_inserter(steering.bad));
    std::ranges::copy(logged.skip, std::back_inserter(steering.skip));
  }
}

/// The first good and the first bad revision are measured as the ends. The others are taken on trust.
void take_ends_from_steering(const Section& section, Plan& plan) {
  const auto take_first = [&](std::vector<KernelPattern>& revisions, std::string_view key) {
    if (revisions.empty()) {
      throw section.require(key, "\"...\"")
          .error(fmt::format("'{}' is empty. List at least one revision.", key));
    }
    KernelPattern first = revisions.front();
    revisions.erase(revisions.begin());
    return first;
  };
  plan.bisect->good = take_first(plan.steering.good, "good");
  plan.bisect->bad = take_first(plan.steering.bad, "bad");
}

/// Among `candidates`, an end that is left out is the oldest or the newest. Its text is then empty.
void read_ends(const Section& section, Plan& plan) {
  BisectSettings& bisect = *plan.bisect;
  const auto candidates = section.find("candidates");
  if (candidates) {
    for (const auto& item : candidates->items()) {
      bisect.candidates.push_back(read_kernel_pattern(item));
    }
    if (bisect.candidates.empty()) {
      throw candidates->error("'candidates' is empty. List at least one, or remove the line.");
    }
  }
  const auto end = [&](std::string_view key) {
    return candidates && !section.find(key) ? KernelPattern{"", candidates->where()}
                                            : read_end(section, key, plan);
  };
  bisect.good = end("good");
  if (bisect.over == Over::patches) {
    const Value series = section.require("bad", "\"series.mbox\"");
    bisect.series = read_patches(series, plan.origin);
    bisect.bad = {join(series.texts(), ", "), series.where()};
  } else {
    bisect.bad = end("bad");
  }
}

}  // namespace

void read_bisect(const Value& table, const Benchmark& defaults, Plan& plan) {
  const Section section(
      table, "[bisect]",
      "over repo good bad candidates paths patches kernel flags remove benchmark test timeout "
      "confidence direction on_timeout skip suspects log judge revert");
  if (plan.matrix || !plan.rows.empty()) {
    throw table.error("a plan is a matrix or a bisection, not both. Move [bisect] to a plan of its own.");
  }
  BisectSettings& bisect = plan.bisect.emplace();
  const Value over = section.require("over", "\"commits\"");
  bisect.over = over.choice<Over>();
  const bool builds = is_among(bisect.over, {Over::commits, Over::kconfig, Over::patches});
  const bool is_history = !is_among(bisect.over, {Over::kconfig, Over::flags});
  for (const auto& [key, applies] : {std::pair{"repo", builds},
                                     {"patches", builds},
                                     {"paths", bisect.over == Over::commits},
                                     {"log", bisect.over == Over::commits},
                                     {"revert", bisect.over == Over::commits},
                                     {"skip", is_history},
                                     {"suspects", is_history},
                                     {"candidates", bisect.over == Over::kernels},
                                     {"kernel", bisect.over == Over::flags}}) {
    if (const auto value = section.find(key); value && !applies) {
      throw value->error(
          fmt::format("'{}' has no use with over = \"{}\". Remove it.", key, spelling(bisect.over)));
    }
  }
  if (builds && (section.find("repo") || plan.build.repo.empty())) {
    plan.build.repo = read_path(section.require("repo", "\"../linux\""), plan.origin);
  }
  if (const auto patches = section.find("patches")) {
    const Strings more = read_patches(*patches, plan.origin);
    plan.patches.insert(plan.patches.end(), more.begin(), more.end());
  }
  read_steering(section, plan);
  if (bisect.over == Over::commits) {
    take_ends_from_steering(section, plan);
  } else {
    read_ends(section, plan);
  }
  read_signal(section, defaults, plan);
  bisect.reverts = bisect.over == Over::commits && bisect.signal != Signal::hand;
  if (const auto revert = section.find("revert"); revert && !revert->boolean()) {
    bisect.reverts = false;
  }
  const auto kernel = section.find("kernel");
  bisect.kernel = kernel ? read_kernel_pattern(*kernel) : KernelPattern{.where = over.where()};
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

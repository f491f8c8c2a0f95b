#include "report/readers/merging.hpp"

#include <climits>
#include <set>

#include "core/base/error.hpp"
#include "core/base/units.hpp"
#include "report/analysis/figures.hpp"

namespace bootsift {
namespace {

/// Turns the file's numbers into the units, and its metrics into the indexes, that `all` has for them.
void share_metrics(ReadFile& read, Collector& all) try {
  const std::vector<Metric> own = std::exchange(read.input.results.metrics, {});
  std::vector<std::size_t> indexes(own.size());
  std::ranges::transform(own, indexes.begin(), [&](const Metric& metric) { return all.metric(metric); });
  for (auto& config : read.input.results.configs) {
    for (auto& [metric, boots] : std::exchange(config.samples, {})) {
      const double factor = all.factor(own[metric]);
      for (auto& boot : boots) {
        scale_boot(boot, factor);
        config.samples[indexes[metric]].push_back(std::move(boot));
      }
    }
  }
} catch (const InputError& error) {
  throw InputError("{}: {}", read.file.path, error.what());
}

/// Adds one config of one file. One whose name is taken by the same tests is kept apart, unless the user gave
/// that name.
void merge_config(const ResultFile& file, ConfigResult config, Collector& all) {
  std::size_t index = all.config(config.name);
  const auto clashes = [&] {
    return std::ranges::any_of(
        config.samples, [&](const auto& entry) { return all.at(index).samples.contains(entry.first); });
  };
  for (int copy = 1; !file.is_named_by_user && clashes(); ++copy) {
    const bool by_file = copy == 1 && config.name != file.name;
    index = all.config(fmt::format("{} ({})", config.name, by_file ? file.name : std::to_string(copy + 1)));
  }
  ConfigResult& merged = all.at(index);
  int earlier_boots = 0;
  for (const auto& [metric, boots] : merged.samples) {
    if (file.is_named_by_user && !boots.empty()) {
      earlier_boots = std::max(earlier_boots, boots.back().boot);
    }
  }
  auto samples = std::exchange(config.samples, {});
  if (merged.samples.empty()) {
    config.name = merged.name;
    merged = std::move(config);
  }
  for (auto& [metric, boots] : samples) {
    for (auto& boot : boots) {
      boot.boot = static_cast<int>(std::min<std::int64_t>(std::int64_t{boot.boot} + earlier_boots, INT_MAX));
      merged.samples[metric].push_back(std::move(boot));
    }
  }
}

void merge_file(const ResultFile& file, ReportInput input, Collector& all) {
  const bool is_first = all.input().results.configs.empty();
  for (auto& config : input.results.configs) {
    merge_config(file, std::move(config), all);
  }
  all.input().results.sweeps.merge(input.results.sweeps);
  if (const auto state = state_sentence(input)) {
    all.input().warnings.push_back(file.name + ": " + *state);
  }
  // Results that were looked at several times keep their share of the chance of a false alarm.
  Design& design = all.input().design;
  design.planned_looks = std::max(design.planned_looks, input.design.planned_looks);
  if (is_first) {
    design.margin_percent = input.design.margin_percent;
  }
  all.input().warnings.insert(all.input().warnings.end(), input.warnings.begin(), input.warnings.end());
}

bool is_bootsifts_run(const ReadFile& read) {
  return read.input.run || !machine_of(read.input.results).host.empty();
}

/// Two files that each compare the same configs in the same test are from two machines, or two nights.
bool repeat_a_comparison(const std::vector<ReadFile>& files) {
  std::set<std::pair<std::string, std::size_t>> seen;
  bool is_repeated = false;
  for (const auto& read : files) {
    if (read.input.results.configs.size() < 2) {
      return false;
    }
    for (const auto& config : read.input.results.configs) {
      for (const auto& [metric, boots] : config.samples) {
        is_repeated = !seen.emplace(config.name, metric).second || is_repeated;
      }
    }
  }
  return is_repeated;
}

/// The user may set single configs of different runs against each other, but not across machines.
void check_runs_as_configs(const std::vector<ReadFile>& files, Collector& all) {
  const ReadFile* first = nullptr;
  for (const auto& read : files) {
    if (!is_bootsifts_run(read)) {
      continue;
    }
    if (first == nullptr) {
      first = &read;
      continue;
    }
    if (!read.file.is_named_by_user || !first->file.is_named_by_user) {
      throw InputError(
          "{} and {} are runs, whose configs are compared only within each. Give runs by themselves, "
          "with no other files and no names.",
          first->file.path, read.file.path);
    }
    const MachineLabel one = machine_of(first->input.results);
    const MachineLabel other = machine_of(read.input.results);
    const auto differ = [](const std::string& a, const std::string& b) {
      return !a.empty() && !b.empty() && a != b;
    };
    if (differ(one.host, other.host) || differ(one.hardware, other.hardware)) {
      throw InputError(
          "{} and {} are from different machines, so a change would be the machine's. Run a plan with "
          "both configs on each.",
          first->file.path, read.file.path);
    }
    add_once(all.input().warnings,
             "These configs are from different runs, so any drift of the machine between them "
             "counts as a change.");
  }
}

/// Nothing unless all of these are of one benchmark.
std::optional<std::string> only_benchmark(const std::vector<Metric>& metrics) {
  const bool is_one =
      std::ranges::all_of(metrics, [&](const Metric& one) { return one.benchmark == metrics[0].benchmark; });
  return is_one && !metrics.empty() ? std::optional(metrics[0].benchmark) : std::nullopt;
}

/// Nothing unless there is just one.
std::optional<Metric> only_judged(const std::vector<Metric>& metrics) {
  const auto first = std::ranges::find(metrics, true, &Metric::judged);
  const bool is_one = first != metrics.end() && std::ranges::all_of(metrics, [&](const Metric& one) {
                        return !one.judged || one.name == first->name;
                      });
  return is_one ? std::optional(*first) : std::nullopt;
}

/// Where there are two configs with one benchmark each, the second takes the first's name for it.
void pair_lone_benchmarks(std::vector<ReadFile>& files) {
  std::map<std::string, std::vector<Metric>> by_config;
  for (const auto& [file, input] : files) {
    if (input.results.configs.size() != 1) {
      return;
    }
    std::ranges::copy(input.results.metrics, std::back_inserter(by_config[input.results.configs[0].name]));
  }
  const std::string& baseline = files.front().input.results.configs[0].name;
  const std::vector<Metric> firsts = by_config.extract(baseline).mapped();
  const auto benchmark = only_benchmark(firsts);
  if (by_config.size() != 1 || !benchmark || !only_benchmark(by_config.begin()->second)) {
    return;
  }
  const std::vector<Metric>& seconds = by_config.begin()->second;
  const auto from = only_judged(seconds);
  const auto to = only_judged(firsts);
  if (from && to &&
      (from->better != to->better || (from->unit != to->unit && !unit_factor(from->unit, to->unit)))) {
    return;
  }
  const bool renames_metric = from && to && from->name != to->name;
  if (!renames_metric && seconds[0].benchmark == *benchmark) {
    return;
  }
  for (auto& read : files) {
    for (auto& metric : read.input.results.metrics) {
      metric.benchmark = *benchmark;
      metric.name = renames_metric && metric.judged ? to->name : metric.name;
    }
  }
  const auto label = [&](const std::string& name, const std::optional<Metric>& metric) {
    return renames_metric ? name + " " + metric.value().name : name;
  };
  files.front().input.warnings.push_back(
      fmt::format("'{}' and '{}' are taken as one benchmark, since each side has no other.",
                  label(*benchmark, to), label(seconds[0].benchmark, from)));
}

/// The same file twice, or a report that was made in mid-run and a later one.
void refuse_repeated_runs(const std::vector<ReadFile>& files) {
  std::map<std::string, const ReadFile*> by_text;
  std::map<std::tuple<std::string, std::optional<int>, std::optional<Timestamp>>, const ReadFile*> by_start;
  for (const auto& read : files) {
    const auto& [file, input] = read;
    const std::string host = machine_of(input.results).host;
    const ReadFile* twin = by_text.try_emplace(file.digest, &read).first->second;
    if (twin == &read && !host.empty() && input.started) {
      const ReadFile* const other =
          by_start.try_emplace({host, input.run, input.started}, &read).first->second;
      twin = input.ended && other->input.ended ? twin : other;
    }
    if (twin != &read && is_bootsifts_run(read)) {
      throw InputError("{} is the same run as {}, and would count twice. Give it once.", file.path,
                       twin->file.path);
    }
  }
}

std::vector<ReportInput> as_separate_runs(std::vector<ReadFile> files, const std::vector<Metric>& metrics) {
  refuse_repeated_runs(files);
  std::size_t configs = 0;
  std::vector<ReportInput> runs;
  for (auto& [file, input] : files) {
    configs += input.results.configs.size();
    if (configs * metrics.size() > most_compared_results) {
      throw InputError("there are over {} of configs times tests. Compare fewer at a time.",
                       most_compared_results);
    }
    input.name = file.name;
    input.results.metrics = metrics;
    runs.push_back(std::move(input));
  }
  return runs;
}

}  // namespace

std::vector<ReportInput> merge_files(std::vector<ReadFile> files) {
  const bool are_runs = std::ranges::all_of(
      files, [](const ReadFile& read) { return is_bootsifts_run(read) && !read.file.is_named_by_user; });
  if (!are_runs) {
    pair_lone_benchmarks(files);
  }
  Collector all;
  for (auto& read : files) {
    share_metrics(read, all);
  }
  if (are_runs || repeat_a_comparison(files)) {
    return as_separate_runs(std::move(files), all.input().results.metrics);
  }
  check_runs_as_configs(files, all);
  Strings names;
  for (auto& [file, input] : files) {
    merge_file(file, std::move(input), all);
    add_once(names, file.name);
  }
  all.input().name = join(names, ", ");
  return {all.finish()};
}

}  // namespace bootsift

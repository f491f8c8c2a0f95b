#include "report/analysis/several_runs.hpp"

#include <fmt/format.h>

#include <climits>
#include <set>

#include "report/analysis/combination.hpp"
#include "report/analysis/failures.hpp"
#include "report/analysis/figures.hpp"
#include "report/analysis/fleet_answer.hpp"
#include "report/analysis/wording.hpp"

namespace bootsift {
namespace {

/// Machines that were installed from one image may share a host name. One machine has each run number once.
void forget_shared_hosts(std::vector<FleetRun>& runs) {
  std::set<std::pair<std::string, int>> seen;
  std::set<std::string> shared;
  for (const auto& run : runs) {
    if (run.run && !seen.emplace(run.machine.host, *run.run).second) {
      shared.insert(run.machine.host);
    }
  }
  for (auto& run : runs) {
    if (shared.contains(run.machine.host)) {
      run.machine.host.clear();
    }
  }
}

std::vector<FleetRun> fleet_runs(const std::vector<ReportInput>& inputs) {
  std::vector<FleetRun> runs;
  std::map<std::string, int> runs_of_host;
  for (const auto& input : inputs) {
    const auto& configs = input.results.configs;
    runs.push_back({.machine = machine_of(input.results),
                    .run = input.run,
                    .state = input.state,
                    .boots = input.boots,
                    .kernel = configs.empty() ? "" : configs.front().kernel});
    ++runs_of_host[runs.back().machine.host];
  }
  forget_shared_hosts(runs);
  std::map<std::string, int> uses;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    FleetRun& run = runs[index];
    run.label = run.machine.host.empty() ? inputs[index].name : run.machine.host;
    if (!run.machine.host.empty() && runs_of_host[run.machine.host] > 1) {
      run.label += run.run ? fmt::format(" run {}", *run.run) : " " + inputs[index].name;
    }
    if (const int use = ++uses[run.label]; use > 1) {
      run.label += fmt::format(" #{}", use);
    }
  }
  return runs;
}

/// What several runs say in the same words is said once, with their names.
class SharedRemarks {
 public:
  void add(const std::string& label, const Strings& remarks) {
    for (const auto& remark : remarks) {
      const auto [place, is_new] = places_.try_emplace(remark, list_.size());
      if (is_new) {
        list_.emplace_back(remark, Strings{});
      }
      list_[place->second].second.push_back(label);
    }
  }

  [[nodiscard]] Strings lines() const {
    constexpr std::size_t most_named = 3;
    Strings lines;
    for (const auto& [remark, labels] : list_) {
      lines.push_back(join(first_few(labels, most_named), ", ") + ": " + remark);
    }
    return lines;
  }

 private:
  std::vector<std::pair<std::string, Strings>> list_;
  std::map<std::string, std::size_t> places_;
};

/// Adds the pairs of each run, the planned ones first, with their configs as the whole report numbers them.
void gather_pairs(const std::vector<ReportInput>& runs, const std::vector<Analysis>& analyses,
                  Analysis& whole) {
  for (const bool planned : {true, false}) {
    std::size_t first_config = 0;
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const Analysis& own = analyses[run];
      const std::size_t end = planned ? own.planned_pairs : own.pairs.size();
      for (std::size_t index = planned ? 0 : own.planned_pairs; index < end; ++index) {
        if (std::ranges::binary_search(own.shown, index)) {
          whole.shown.push_back(whole.pairs.size());
        }
        whole.fleet.value().subjects.push_back(
            pair_subject(runs[run].results, own.names, own.pairs[index].pair));
        ConfigPair& pair = whole.pairs.emplace_back(own.pairs[index]).pair;
        pair = {pair.reference + first_config, pair.config + first_config};
      }
      first_config += runs[run].results.configs.size();
    }
    whole.planned_pairs = planned ? whole.pairs.size() : whole.planned_pairs;
  }
}

/// Among many machines, some would show a change by chance if each kept the whole 5% for itself.
void withdraw_unearned(std::vector<PairComparison>& pairs, double alpha_each) {
  for (auto& pair : pairs) {
    for (auto& comparison : pair.metrics) {
      if (is_change(comparison.verdict) && comparison.p_value > alpha_each) {
        comparison.verdict = Verdict::inconclusive;
      }
    }
  }
}

double alpha_for_one_comparison(const Analysis& whole) {
  std::size_t tests = 0;
  for (const auto& pair : whole.pairs) {
    tests +=
        std::ranges::count_if(pair.metrics, [](const Comparison& one) { return one.p_value.has_value(); });
  }
  const double alpha = whole.fleet.value().combined.empty() ? whole.design.alpha : alpha_for_each_machine;
  return alpha / static_cast<double>(std::max<std::size_t>(tests, 1) * whole.design.planned_looks);
}

Gate gate_of_all(const std::vector<ReportInput>& runs, const std::vector<Analysis>& analyses,
                 const Analysis& whole) {
  const Fleet& fleet = whole.fleet.value();
  for (const auto& combined : fleet.combined) {
    for (const auto& comparison : combined.change.metrics) {
      if (comparison.verdict == Verdict::worse) {
        return {Gate::Result::regression, fmt::format("{} is worse ({})", whole.labels[comparison.metric],
                                                      combined_subject(fleet, combined))};
      }
    }
  }
  Gate worst;
  for (std::size_t run = 0; run < runs.size() && worst.result != Gate::Result::regression; ++run) {
    if (const Gate gate = judge_gate(runs[run], analyses[run]); gate.result != Gate::Result::passed) {
      worst = {gate.result, fmt::format("on {}, {}", fleet.runs[run].label, gate.reason)};
    }
  }
  return worst;
}

void gather_remarks(const std::vector<ReportInput>& runs, const std::vector<Analysis>& analyses,
                    Analysis& whole) {
  constexpr std::size_t most_failures = 5;
  SharedRemarks failures;
  SharedRemarks warnings;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    const std::string& label = whole.fleet.value().runs[run].label;
    failures.add(label, analyses[run].failures);
    for (const auto& alarm : analyses[run].alarms) {
      failures.add(label, {fmt::format("In the kernel's log under {}: {}",
                                       analyses[run].names[alarm.configs.front()], alarm.text)});
    }
    warnings.add(label, analyses[run].warnings);
    if (const auto state = state_sentence(runs[run])) {
      warnings.add(label, {*state});
    }
    for (const auto& allowance : analyses[run].allowances) {
      add_once(whole.allowances, allowance);
    }
  }
  whole.failures = first_few(failures.lines(), most_failures);
  whole.warnings = warnings.lines();
}

ReportInput joined(const std::vector<ReportInput>& runs, Analysis& whole) {
  const Fleet& fleet = whole.fleet.value();
  ReportInput input{.name = join(first_few(names_of(runs), 3), ", "), .design = whole.design};
  input.results.metrics = runs.front().results.metrics;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    input.boots = std::min(input.boots + runs[run].boots, INT_MAX / 2);
    input.results.sweeps.insert(runs[run].results.sweeps.begin(), runs[run].results.sweeps.end());
    for (const auto& config : runs[run].results.configs) {
      input.results.configs.emplace_back(config).name += fmt::format(" ({})", fleet.runs[run].label);
    }
  }
  whole.names = names_of(input.results.configs);
  return input;
}

}  // namespace

JudgedReport analyse_runs(std::vector<ReportInput> runs) {
  Analysis whole{.design = {.margin_percent = runs.at(0).design.margin_percent,
                            .boot_noise_percent = runs.at(0).design.boot_noise_percent},
                 .fleet = Fleet{fleet_runs(runs)}};
  Fleet& fleet = *whole.fleet;
  std::vector<Analysis> analyses;
  for (auto& run : runs) {
    run.design.margin_percent = whole.design.margin_percent;
    whole.design.planned_looks = std::max(whole.design.planned_looks, run.design.planned_looks);
    fleet.run_of.insert(fleet.run_of.end(), run.results.configs.size(), analyses.size());
    analyses.push_back(analyse(run));
  }
  whole.labels = analyses.front().labels;
  gather_pairs(runs, analyses, whole);
  gather_remarks(runs, analyses, whole);
  ReportInput input = joined(runs, whole);
  fleet.combined = combine_machines(input.results, whole);

  const double alpha_each = alpha_for_one_comparison(whole);
  withdraw_unearned(whole.pairs, alpha_each);
  for (auto& analysis : analyses) {
    withdraw_unearned(analysis.pairs, alpha_each);
  }
  fleet.gate = gate_of_all(runs, analyses, whole);
  whole.answer = fleet_answer(input.results, whole);
  return {std::move(input), std::move(whole)};
}

}  // namespace bootsift

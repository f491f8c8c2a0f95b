#include "machine/plan/read_measure.hpp"

#include <algorithm>

#include "machine/plan/read_benchmark.hpp"
#include "machine/plan/read_sweep.hpp"

namespace bootsift {
namespace {

constexpr std::string_view measure_keys =
    "boots max_boots margin decide deadline max_reboots samples warmup settle hold_timers governor turbo "
    "cpus drop_caches profile";

void read_boots(const Section& section, MeasureSettings& measure) {
  constexpr int most_boots = 10'000;
  if (const auto boots = section.find("boots"); boots && boots->node().value<std::string>() != "auto") {
    if (!boots->node().is_integer()) {
      throw boots->error("'boots' must be \"auto\", or a whole number without quotes.");
    }
    measure.boots = boots->integer(1, most_boots);
  }
  for (const char* const key : {"max_boots", "decide"}) {
    if (const auto value = section.find(key); value && measure.boots) {
      throw value->error(fmt::format(
          "'{}' has no use with a fixed number of boots. Remove it, or write boots = \"auto\".", key));
    }
  }
  section.read("max_boots", measure.max_boots, 2, most_boots);
}

Tuning read_tuning(const Section& section) {
  Tuning tuning;
  section.read("governor", tuning.governor);
  section.read("drop_caches", tuning.drop_caches);
  if (const auto turbo = section.find("turbo")) {
    tuning.turbo = turbo->boolean();
  }
  if (const auto cpus = section.find("cpus")) {
    const auto list = parse_cpu_list(cpus->node().value_or(std::string()));
    if (!list) {
      throw cpus->error("'cpus' must list the CPUs to run on, in quotes, as in cpus = \"2-5,8\".");
    }
    tuning.cpus = *list;
  }
  return tuning;
}

}  // namespace

MeasureSettings read_measure(const Value& table, Benchmark& defaults) {
  const Section section(table, "[measure]", measure_keys);
  MeasureSettings measure{.tuning = read_tuning(section)};
  read_boots(section, measure);
  section.read("settle", measure.settle);
  section.read("max_reboots", measure.max_reboots, 2, 1'000'000);
  section.read("hold_timers", measure.hold_timers);
  if (const auto margin = section.find("margin")) {
    measure.margin_percent = margin->number(0, 1000);
  }
  if (const auto deadline = section.find("deadline")) {
    measure.deadline = deadline->node().value_or(std::string());
    if (!parse_moment(measure.deadline, {})) {
      throw deadline->error(
          R"('deadline' must be a time of day such as "07:00", or a length such as "8h", in quotes.)");
    }
  }
  if (const auto profile = section.find("profile");
      profile && profile->node().value<std::string>() != "auto") {
    if (!profile->node().is_boolean()) {
      throw profile->error("'profile' must be \"auto\", or true or false without quotes.");
    }
    measure.profile = profile->boolean();
  }
  read_sampling(section, defaults);
  return measure;
}

Strings read_deciders(const Value& table, const std::vector<Benchmark>& benchmarks) {
  Strings names = names_of(benchmarks);
  for (const auto& benchmark : benchmarks) {
    add_once(names, unswept_name(benchmark));
  }
  Strings deciders;
  if (const auto decide = Section(table, "[measure]", measure_keys).find("decide")) {
    for (const auto& item : decide->items()) {
      const std::string name = item.choice(names);
      for (const auto& benchmark : benchmarks) {
        if (name == benchmark.name || name == unswept_name(benchmark)) {
          deciders.push_back(benchmark.name);
        }
      }
    }
  }
  return deciders;
}

}  // namespace bootsift

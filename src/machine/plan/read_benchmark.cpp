#include "machine/plan/read_benchmark.hpp"

#include <algorithm>

#include "core/base/embedded.hpp"
#include "machine/plan/presets.hpp"
#include "machine/plan/read_metrics.hpp"
#include "machine/plan/read_sweep.hpp"
#include "machine/plan/requirements.hpp"
#include "machine/workloads/workloads.hpp"

namespace bootsift {
namespace {

constexpr std::string_view benchmark_keys =
    "name description command metric init setup ready prepare teardown timeout ready_timeout samples warmup "
    "user env params copies error requires required_params";

Requirement read_requirement(const Value& item) {
  if (item.node().is_string()) {
    return {.program = item.name()};
  }
  const Section section(item, "'requires'", "program package from directories");
  Requirement requirement{.program = section.require("program", "\"fio\"").name()};
  section.read("package", requirement.package);
  section.read("from", requirement.from);
  if (const auto directories = section.find("directories")) {
    requirement.directories = directories->texts();
  }
  return requirement;
}

template <typename Item>
void read_list(const Section& section, std::string_view key, std::vector<Item>& field,
               Item (*read_item)(const Value&)) {
  if (const auto list = section.find(key)) {
    field.clear();
    std::ranges::transform(list->items(), std::back_inserter(field), read_item);
  }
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
  if (const auto env = section.find("env")) {
    for (const auto& [name, value] : env->variables()) {
      benchmark.env[name] = value;
    }
  }
  for (const auto& param : read_params(section)) {
    benchmark.params[param.name] = param.values.front();
  }
  if (const auto names = section.find("required_params")) {
    benchmark.required_params = names->texts();
  }
  read_list(section, "error", benchmark.errors, read_regex);
  read_list(section, "requires", benchmark.requirements, read_requirement);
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

void apply_preset_text(const std::string& file, std::string_view text, Benchmark& benchmark) {
  const toml::table preset = parse_toml(text, file);
  benchmark.name = fs::path(file).stem().string();
  const Section section(Value(preset, benchmark.name), "a preset", benchmark_keys);
  if (std::ranges::any_of(read_params(section), &Param::is_swept)) {
    throw InputError("{}: a preset's parameter has one value. Put the list in the plan's [[benchmark]].",
                     file);
  }
  apply_keys(section, benchmark);
  if (embedded_files().contains(file)) {
    benchmark.probe = from_spelling<Probe>(benchmark.name);
  }
}

/// False if there is no such preset.
bool try_preset(const std::string& name, const fs::path& directory, Benchmark& benchmark) {
  const bool is_file = name.ends_with(".toml");
  const std::string file = is_file ? fs::absolute(name, directory).string() : "presets/" + name + ".toml";
  if (is_file ? !is_present(file) : !embedded_files().contains(file)) {
    return false;
  }
  apply_preset_text(file, is_file ? read_file(file, mebibyte) : std::string(embedded_files().at(file)),
                    benchmark);
  return true;
}

void apply_preset(const Value& use, const std::string& name, const fs::path& directory,
                  Benchmark& benchmark) {
  if (!try_preset(name, directory, benchmark)) {
    throw use.error(fmt::format(
        "there is no benchmark '{}'.{} Use a preset file's path, a suite (quick, pti), or one of: {}.", name,
        suggestion(name, preset_names()), join(preset_names(), ", ")));
  }
}

void check_params(const Section& section, const std::string& owner, const Variables& defaults) {
  Strings known;
  for (const auto& [name, value] : defaults) {
    known.push_back(name);
  }
  if (const auto params = section.find("params")) {
    [[maybe_unused]] const Section checked(*params, fmt::format("the params of '{}'", owner),
                                           join(known, " "));
  }
  if (const auto copies = section.find("copies"); copies && !defaults.contains("copies")) {
    throw copies->error(fmt::format("'{}' takes no 'copies'. Its params are: {}.", owner, join(known, ", ")));
  }
}

/// A command that nothing comes before needs the program that it starts with, and no longer its preset's.
void infer_requirement(Benchmark& benchmark, const Origin& origin) {
  if (!(benchmark.init + benchmark.setup + benchmark.prepare).empty()) {
    return;
  }
  const auto program = leading_program(benchmark.command);
  std::erase_if(benchmark.requirements, [&](const auto& each) { return each.program != program; });
  if (!program || !benchmark.requirements.empty()) {
    return;
  }
  benchmark.requirements = {{.program = *program}};
  if (missing_programs(benchmark, origin).empty()) {
    return;
  }
  // A preset may know which package has the program, or where it is installed.
  for (const auto& preset : all_presets()) {
    if (const auto known = std::ranges::find(preset.requirements, *program, &Requirement::program);
        known != preset.requirements.end()) {
      benchmark.requirements = {*known};
    }
  }
}

Benchmark completed(const Value& blamed, Benchmark benchmark, const Origin& origin) {
  if (const Strings unset = unset_params(benchmark); !unset.empty()) {
    throw blamed.error(
        fmt::format(R"('{0}' has no default for '{1}'. Add to its [[benchmark]]: params.{1} = "...")",
                    benchmark.name, unset.front()));
  }
  extend_path(benchmark, origin);
  return benchmark;
}

std::string name_from_command(const std::string& command) {
  std::string program = split(command).front();
  // A variable that is set before the program may hold a password, and a name is shown everywhere.
  if (contains(program, "=")) {
    program = leading_program(command).value_or("benchmark");
  }
  return fs::path(program).filename().string();
}

Benchmark read_one_benchmark(const Value& table, const Section& section, Benchmark benchmark,
                             const Origin& origin) {
  if (const auto use = section.find("use")) {
    apply_preset(*use, use->name(), origin.directory, benchmark);
    if (!section.find("command")) {
      check_params(section, benchmark.name, benchmark.params);
    }
  }
  apply_keys(section, benchmark);
  if (trim(benchmark.command).empty()) {
    throw table.error(R"([[benchmark]] needs something to run. Add command = "..." or use = "syscall".)");
  }
  if (benchmark.name.empty()) {
    benchmark.name = name_from_command(benchmark.command);
  }
  if (section.find("command") && !section.find("requires")) {
    infer_requirement(benchmark, origin);
  }
  return completed(table, benchmark, origin);
}

/// The table's keys go to every member, its parameters to those that have them, and its name before theirs.
std::vector<Benchmark> read_suite(const Value& use, const Section& section, const Benchmark& defaults,
                                  const Origin& origin) {
  for (const auto& key : split("command metric init setup ready prepare teardown requires")) {
    if (const auto value = section.find(key)) {
      throw value->error(
          fmt::format("a suite takes no '{}'. List the benchmark that needs it by itself.", key));
    }
  }
  const bool wants_built_ins = use.name() == "quick";
  std::vector<Benchmark> members;
  Variables known_params;
  for (const auto& name : preset_names()) {
    if (is_built_in(name) != wants_built_ins || from_spelling<Probe>(name)) {
      continue;
    }
    Benchmark member = defaults;
    apply_preset(use, name, origin.directory, member);
    const Variables own = member.params;
    known_params.insert(own.begin(), own.end());
    apply_keys(section, member);
    std::erase_if(member.params, [&](const auto& param) { return !own.contains(param.first); });
    member.name = section.find("name") ? member.name + "-" + name : name;
    if (unset_params(member).empty() && missing_programs(member, origin).empty()) {
      members.push_back(completed(use, member, origin));
    }
  }
  check_params(section, use.name(), known_params);
  if (members.empty()) {
    throw use.error("none of this suite's programs is installed. `bootsift benchmarks` names the packages.");
  }
  return members;
}

}  // namespace

std::vector<Benchmark> all_presets() {
  std::vector<Benchmark> presets;
  for (const auto& name : preset_names()) {
    const std::string file = "presets/" + name + ".toml";
    apply_preset_text(file, embedded_files().at(file), presets.emplace_back());
  }
  return presets;
}

Benchmark named_preset(const std::string& name) {
  Benchmark preset;
  if (!try_preset(name, fs::current_path(), preset)) {
    throw InputError(
        "there is no preset '{}'.{} Give a preset file's path, or a name from `bootsift benchmarks`.", name,
        suggestion(name, preset_names()));
  }
  return preset;
}

Strings unset_params(const Benchmark& benchmark) {
  Strings unset = benchmark.required_params;
  std::erase_if(unset, [&](const auto& name) {
    return benchmark.params.contains(name) && !benchmark.params.at(name).empty();
  });
  return unset;
}

void read_sampling(const Section& section, Benchmark& benchmark) {
  constexpr int most_executions = 100'000;
  section.read("samples", benchmark.samples, 1, most_executions);
  section.read("warmup", benchmark.warmup, 0, most_executions);
}

std::vector<Benchmark> read_benchmarks(const Value& tables, const Benchmark& defaults, const Origin& origin) {
  std::vector<Benchmark> benchmarks;
  Strings listed_singly;
  // By name, before any sweep.
  std::map<std::string, std::vector<Benchmark>> points;
  for (const auto& table : tables.items()) {
    const Section section(table, "[[benchmark]]", fmt::format("use {}", benchmark_keys));
    const auto use = section.find("use");
    const bool is_suite = use && is_one_of(use->name(), {"quick", "pti"});
    const std::vector<Benchmark> given =
        is_suite ? read_suite(*use, section, defaults, origin)
                 : std::vector{read_one_benchmark(table, section, defaults, origin)};
    for (const auto& benchmark : given) {
      // Only a suite's member and a benchmark listed by itself may share a name, and then the latter wins.
      const bool earlier_is_of_suite = !is_one_of(benchmark.name, listed_singly);
      const auto earlier = std::ranges::find(benchmarks, benchmark.name, &Benchmark::name);
      if (earlier == benchmarks.end()) {
        benchmarks.push_back(benchmark);
      } else if (is_suite == earlier_is_of_suite) {
        throw table.error(fmt::format("two benchmarks are named '{}'. Give this one its own: name = \"...\"",
                                      benchmark.name));
      } else if (!is_suite) {
        *earlier = benchmark;
      }
      if (!is_suite) {
        listed_singly.push_back(benchmark.name);
      }
      if (!is_suite || !points.contains(benchmark.name)) {
        points[benchmark.name] = swept(benchmark, section, table);
      }
    }
  }
  std::vector<Benchmark> all;
  for (const auto& benchmark : benchmarks) {
    for (const auto& point : points.at(benchmark.name)) {
      if (std::ranges::count(all, point.name, &Benchmark::name) > 0) {
        throw tables.error(fmt::format("two benchmarks are named '{}'. Give one another name.", point.name));
      }
      all.push_back(point);
    }
  }
  return all;
}

Benchmark preset_benchmark(const Value& use, const std::string& name, Benchmark defaults,
                           const Origin& origin) {
  apply_preset(use, name, origin.directory, defaults);
  return completed(use, defaults, origin);
}

}  // namespace bootsift

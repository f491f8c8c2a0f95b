#include "machine/plan/read_plan.hpp"

#include <set>

#include "machine/plan/read_benchmark.hpp"
#include "machine/plan/read_bisect.hpp"
#include "machine/plan/read_boot.hpp"
#include "machine/plan/read_kernels.hpp"
#include "machine/plan/read_matrix.hpp"
#include "machine/plan/read_measure.hpp"
#include "machine/plan/section.hpp"

namespace bootsift {
namespace {

ConfigRow read_row(const Value& table, const Plan& plan) {
  const Section section(table, "[[config]]", fmt::format("{} flags initrd setup", kernel_choice_keys));
  ConfigRow row{.choice = read_kernel_choice(section, table, plan)};
  if (const auto flags = section.find("flags")) {
    row.flags = flags->words();
  }
  if (const auto initrds = section.find("initrd")) {
    row.initrds.emplace();
    for (const auto& initrd : initrds->texts()) {
      if (!initrd.empty()) {
        row.initrds->push_back(fs::absolute(initrd, plan.origin.directory).string());
      }
    }
  }
  section.read("setup", row.setup);
  return row;
}

std::vector<ConfigRow> read_rows(const Value& tables, const Plan& plan) {
  std::vector<ConfigRow> rows;
  std::set<std::string> names;
  for (const auto& table : tables.items()) {
    const ConfigRow& row = rows.emplace_back(read_row(table, plan));
    if (!row.choice.name.empty() && !names.insert(row.choice.name).second) {
      throw table.error(fmt::format("two configs are named '{}'. Give each its own name.", row.choice.name));
    }
  }
  return rows;
}

Hooks read_hooks(const Value& table) {
  const Section section(
      table, "[hooks]",
      "before_reboot after_boot before_benchmark after_benchmark on_failure on_finish timeout");
  Hooks hooks;
  section.read("timeout", hooks.timeout, 1ms);
  for (const auto& entry : table.entries()) {
    if (entry.key() != "timeout") {
      hooks.commands[entry.key()] = entry.text();
    }
  }
  return hooks;
}

Origin read_origin(const Section& top, const fs::path& file) {
  Origin origin{fs::canonical(fs::absolute(file).parent_path()).string()};
  if (const auto env = top.find("env")) {
    origin.env = env->variables();
  }
  for (const auto& [name, fallback] : {std::pair{"PATH", "/usr/sbin:/usr/bin:/sbin:/bin"}, {"HOME", "/"}}) {
    const char* const inherited = std::getenv(name);
    origin.env.try_emplace(name, inherited != nullptr ? inherited : fallback);
  }
  return origin;
}

}  // namespace

std::string read_plan_text(const fs::path& file) {
  try {
    return read_file(file, mebibyte);
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    throw InputError("{}. `bootsift init` writes a plan to start from.", error.what());
  }
}

Plan parse_plan(std::string_view text, const fs::path& file) {
  const toml::table document = parse_toml(text, file.string());
  const Value whole(document, "plan");
  const Section top(whole, "the plan",
                    "name user env matrix config measure benchmark boot hooks attended bisect build");

  const auto name = top.find("name");
  Plan plan{.name = name ? name->name() : file.stem().string(), .origin = read_origin(top, file)};
  Benchmark defaults;
  top.read("user", defaults.user);
  if (const auto build = top.find("build")) {
    read_build(*build, plan);
  }
  if (const auto matrix = top.find("matrix")) {
    read_matrix(*matrix, plan);
  }
  if (const auto rows = top.find("config")) {
    plan.rows = read_rows(*rows, plan);
  }
  if (const auto measure = top.find("measure")) {
    plan.measure = read_measure(*measure, defaults);
  }
  if (const auto benchmarks = top.find("benchmark")) {
    plan.benchmarks = read_benchmarks(*benchmarks, defaults, plan.origin);
  }
  if (const auto measure = top.find("measure")) {
    plan.measure.decide = read_deciders(*measure, plan.benchmarks);
  }
  if (const auto boot = top.find("boot")) {
    plan.boot = read_boot(*boot);
  }

  top.read("attended", plan.boot.attended);
  if (plan.boot.attended && !plan.boot.watchdog_start.empty()) {
    throw whole.error("'watchdog_start' cannot go with attended = true. Remove one of them.");
  }
  if (const auto hooks = top.find("hooks")) {
    plan.hooks = read_hooks(*hooks);
  }

  if (const auto bisect = top.find("bisect")) {
    read_bisect(*bisect, defaults, plan);
    return plan;
  }
  if (plan.benchmarks.empty()) {
    throw whole.error("the plan has nothing to measure. Add:\n  [[benchmark]]\n  use = \"syscall\"");
  }
  if (!plan.matrix && plan.rows.empty()) {
    throw whole.error("the plan has nothing to vary. Add:\n  [matrix]\n  flags = [\"pti=off\", \"pti=on\"]");
  }
  return plan;
}

}  // namespace bootsift

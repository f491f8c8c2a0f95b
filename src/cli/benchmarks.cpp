#include <fmt/format.h>

#include <cstdlib>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "core/base/embedded.hpp"
#include "core/base/error.hpp"
#include "machine/plan/presets.hpp"
#include "machine/plan/requirements.hpp"
#include "machine/workloads/workloads.hpp"

namespace bootsift {
namespace {

std::string what_is_missing(const Benchmark& preset, const Origin& origin) {
  Strings missing;
  for (const auto& requirement : missing_programs(preset, origin)) {
    missing.push_back(describe_requirement(requirement));
  }
  for (const auto& param : unset_params(preset)) {
    missing.push_back("params." + param);
  }
  return join(missing, ", ");
}

Exit print_preset(const std::string& name) {
  const auto file = embedded_files().find("presets/" + name + ".toml");
  if (file == embedded_files().end()) {
    throw InputError("there is no preset '{}'. `bootsift benchmarks` lists them.", name);
  }
  print(std::string(file->second));
  return Exit::done;
}

void print_group(std::string_view title, const std::vector<Strings>& rows) {
  print(fmt::format("{}:\n{}\n", title, rows.empty() ? "  none\n" : columns(rows, "  ")));
}

Exit list_benchmarks(const Invocation& call) {
  if (!call.operands.empty()) {
    return print_preset(call.operands[0]);
  }
  const char* const path = std::getenv("PATH");
  const Origin here{fs::current_path().string(), {{"PATH", path != nullptr ? path : "/usr/bin:/bin"}}};
  std::vector<Strings> built_in;
  std::vector<Strings> probes;
  std::vector<Strings> ready;
  std::vector<Strings> lacking;
  for (const auto& preset : all_presets()) {
    const std::string missing = what_is_missing(preset, here);
    if (!missing.empty()) {
      lacking.push_back({preset.name, fmt::format("{}. Needs {}", preset.description, missing)});
    } else if (preset.probe) {
      probes.push_back({preset.name, preset.description});
    } else if (is_built_in(preset.name)) {
      built_in.push_back({preset.name, preset.description});
    } else {
      ready.push_back({preset.name, preset.description});
    }
  }
  print_group(R"(Built in (use = "quick" runs them all))", built_in);
  print_group("Built in, and with no load", probes);
  print_group(R"(Presets ready to run (use = "pti", the suite for PTI and other mitigations, runs them all))",
              ready);
  print_group("Presets that lack something", lacking);
  print("`bootsift benchmarks NAME` prints a preset with its parameters, to read or to copy.\n");
  return Exit::done;
}

}  // namespace

CommandSpec benchmarks_command() {
  return {"benchmarks", "[NAME]", "list the built-ins and presets, or print one", {}, list_benchmarks};
}

}  // namespace bootsift

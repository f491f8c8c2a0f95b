#include "run/check/build_tools.hpp"

#include <fmt/format.h>

#include "machine/kbuild/make.hpp"
#include "machine/system/process.hpp"
#include "run/check/planned_builds.hpp"

namespace bootsift {
namespace {

/// The program of a command such as "ccache gcc -m64" that the build would not find, if any.
std::optional<std::string> missing_program(const Plan& plan, const std::string& command) {
  const Variables& env = plan.build.env.contains("PATH") ? plan.build.env : plan.origin.env;
  for (const auto& word : split(command)) {
    // A relative path is in the source, and make expands a variable.
    const bool can_tell = !contains(word, "$") && (word.starts_with('/') || !contains(word, "/"));
    if (can_tell && !find_program(word, env.at("PATH"))) {
      return word;
    }
    if (!is_one_of(fs::path(word).filename().string(), {"ccache", "sccache", "distcc"})) {
      break;
    }
  }
  return std::nullopt;
}

std::string command_for(const NeededTool& tool, const Variables& env) {
  return tool.program == "pahole" && env.contains("PAHOLE") ? env.at("PAHOLE") : tool.program;
}

void inspect_kconfig_tools(const Plan& plan, const BuildNeeds& needs, Findings& findings) {
  for (const auto& tool : needs.tools) {
    const auto missing = missing_program(plan, command_for(tool, plan.build.env));
    if (!missing) {
      continue;
    }
    const std::string text = fmt::format(
        "{} needs {}, which is not on the PATH. Install the package {}, or {}", tool.option, *missing,
        tool.package,
        tool.program == "pahole" ? fmt::format("add \"{}\" to [build] kconfig", line_for_off(tool.option))
                                 : "choose another compression in [build] kconfig");
    // The plan's `configure` may change the option.
    if (plan.build.configure.empty()) {
      add_once(findings.refusals, text + ".");
    } else {
      add_once(findings.cautions, text);
    }
  }
}

}  // namespace

void inspect_build_tools(const Plan& plan, Proposal& proposal) {
  Findings& findings = proposal.findings;
  const auto require = [&](const std::string& command, std::string_view way_out) {
    if (const auto missing = missing_program(plan, command)) {
      findings.refusals.push_back(
          fmt::format("the builds need {}, which is not on the PATH. {}.", *missing, way_out));
    }
  };
  require("make", "Install the package make");
  require(compiler_for(plan.build.env), "Install it, or name another compiler with CC in [build] env");
  require(linker_for(plan.build.env), "Install it, or name another linker with LD in [build] env");
  if (plan.build.trim) {
    require("perl", "Install the package perl, or remove [build] trim");
  }
  for (const auto& build : distinct_builds(proposal.spec)) {
    inspect_kconfig_tools(plan, needs_of(proposal, build, trimming_of(proposal, build)), findings);
  }
  // No refusal, since the need for these depends on the kernel's version.
  Strings usual{"flex", "bison", "bc"};
  std::erase_if(usual, [&](const std::string& program) { return !missing_program(plan, program); });
  if (!usual.empty()) {
    findings.cautions.push_back(fmt::format(
        "a kernel build usually needs {}, which the PATH lacks, and the headers of libelf and OpenSSL",
        join(usual, ", ")));
  }
}

}  // namespace bootsift

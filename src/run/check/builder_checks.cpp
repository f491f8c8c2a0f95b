#include "run/check/builder_checks.hpp"

#include <fmt/format.h>

#include "machine/kbuild/make.hpp"
#include "machine/kbuild/ssh.hpp"
#include "machine/probes/facts.hpp"

namespace bootsift {
namespace {

Strings programs_for_builder(const BuildSettings& settings) {
  Strings programs{"git", "tar"};
  if (settings.command.empty()) {
    programs.insert(programs.end(),
                    {"make", split(compiler_for(settings.env)).at(0), split(linker_for(settings.env)).at(0)});
  }
  return programs;
}

/// Prints "machine ARCHITECTURE", and "missing PROGRAM" for each that is.
std::string survey_script(const BuildSettings& settings) {
  std::string script = "echo machine $(uname -m)\n";
  if (settings.env.contains("PATH")) {
    script += fmt::format("PATH={}\n", single_quoted(settings.env.at("PATH")));
  }
  for (const auto& program : programs_for_builder(settings)) {
    script += fmt::format("command -v {0} >/dev/null || echo missing {0}\n", single_quoted(program));
  }
  return script;
}

/// One compiler builds for both.
bool is_x86(const std::string& architecture) {
  return architecture == "x86_64" || matches_glob("i?86", architecture);
}

void inspect_architecture(const std::string& ours, const std::string& theirs, const BuildSettings& settings,
                          Findings& findings) {
  const bool is_native = ours == theirs || (is_x86(ours) && is_x86(theirs));
  if (!is_native && ours != "unknown" && settings.command.empty() && !settings.env.contains("ARCH")) {
    findings.refusals.push_back(
        fmt::format("{} is {}, and this machine is {}. To cross-compile, set ARCH in [build] env, with "
                    "CROSS_COMPILE or LLVM.",
                    settings.host, theirs, ours));
  }
}

}  // namespace

void inspect_builder(const Machine& machine, const StoredPlan& plan, Findings& findings) {
  const BuildSettings& settings = plan.build;
  Command command = ssh_command(plan.origin, settings, survey_script(settings));
  if (!find_program(command.arguments.at(0), command.environment.at("PATH"))) {
    findings.refusals.push_back(fmt::format(
        "[build] host needs {}, which is missing or not executable. Install the package openssh-client.",
        settings.ssh.at(0)));
    return;
  }
  command.timeout = 2min;
  const Outcome outcome = run(command);
  if (!outcome.succeeded()) {
    findings.refusals.push_back(fmt::format(
        "`{}` {}. After a reboot there is no agent and nobody to answer a prompt, so it needs a key without "
        "a "
        "passphrase, and a host key that is already known. Log in once by hand to check and accept that.",
        ssh_as_typed(settings), outcome.describe()));
    return;
  }
  Strings missing;
  for (const auto& line : split(outcome.output, "\n")) {
    const Strings words = split(line);
    if (words.size() == 2 && words[0] == "missing") {
      missing.push_back(words[1]);
    } else if (words.size() == 2 && words[0] == "machine") {
      inspect_architecture(read_architecture(machine), words[1], settings, findings);
    }
  }
  if (!missing.empty()) {
    findings.refusals.push_back(fmt::format("the builds need {}, which {} lacks. Install that there.",
                                            join(missing, ", "), settings.host));
  }
  findings.files.push_back(fmt::format("~/.cache/bootsift/ on {}, until you remove it", settings.host));
}

}  // namespace bootsift

#include "plan/requirements.hpp"

#include <fmt/format.h>
#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "plan/pattern.hpp"
#include "system/files.hpp"

namespace bootsift {
namespace {

std::string search_path_of(const Benchmark& benchmark, const Origin& origin) {
  return (benchmark.env.contains("PATH") ? benchmark.env : origin.env).at("PATH");
}

bool shell_would_find(const std::string& program, const Benchmark& benchmark, const Origin& origin) {
  if (contains(program, "/")) {
    return is_runnable(fs::absolute(program, origin.directory));
  }
  return std::ranges::any_of(split(search_path_of(benchmark, origin), ":"), [&](const auto& directory) {
    return is_runnable(fs::absolute(directory, origin.directory) / program);
  });
}

std::string with_params(const std::string& program, const Benchmark& benchmark) {
  return fill_placeholders(program, [&](const std::string& name) {
    return benchmark.params.contains(name) ? benchmark.params.at(name) : "{" + name + "}";
  });
}

Strings newest_first(const std::string& pattern) {
  Strings paths;
  glob_t found{};
  if (::glob(pattern.c_str(), 0, nullptr, &found) == 0) {
    const std::span names(found.gl_pathv, found.gl_pathc);
    paths.assign(names.begin(), names.end());
  }
  ::globfree(&found);
  std::ranges::sort(paths,
                    [](const auto& a, const auto& b) { return ::strverscmp(a.c_str(), b.c_str()) > 0; });
  return paths;
}

}  // namespace

std::optional<std::string> leading_program(const std::string& command) {
  const Strings shell_words = split(
      ". alias break case cd command continue echo eval exec exit export false for function getopts hash if "
      "kill local printf pwd read readonly return set shift source test time times trap true type ulimit "
      "umask unalias unset until wait while");
  const Strings words = split(command);
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || std::strchr("_./+-", c); };
  if (words.empty() || !std::ranges::all_of(words[0], is_plain) || is_one_of(words[0], shell_words) ||
      contains(command, "||") || contains(command, "()")) {
    return std::nullopt;
  }
  return words[0];
}

void extend_path(Benchmark& benchmark, const Origin& origin) {
  for (const auto& requirement : benchmark.requirements) {
    const std::string program = with_params(requirement.program, benchmark);
    for (const auto& pattern : requirement.directories) {
      for (const auto& directory : newest_first(fs::absolute(pattern, origin.directory).string())) {
        if (!shell_would_find(program, benchmark, origin) && is_runnable(fs::path(directory) / program)) {
          const std::string path = search_path_of(benchmark, origin) + ":" + directory;
          benchmark.env["PATH"] = path;
        }
      }
    }
  }
}

std::vector<Requirement> missing_programs(const Benchmark& benchmark, const Origin& origin) {
  Benchmark extended = benchmark;
  extend_path(extended, origin);
  std::vector<Requirement> missing;
  for (Requirement requirement : benchmark.requirements) {
    requirement.program = with_params(requirement.program, benchmark);
    if (!shell_would_find(requirement.program, extended, origin)) {
      missing.push_back(requirement);
    }
  }
  return missing;
}

std::string describe_requirement(const Requirement& requirement) {
  if (!requirement.package.empty()) {
    return fmt::format("{} (package {})", requirement.program, requirement.package);
  }
  return requirement.program + (requirement.from.empty() ? "" : fmt::format(" (from {})", requirement.from));
}

std::optional<std::string> missing_program_refusal(const Benchmark& benchmark, const Origin& origin) {
  Strings missing;
  bool is_path = false;
  for (const auto& requirement : missing_programs(benchmark, origin)) {
    missing.push_back(describe_requirement(requirement));
    is_path = is_path || contains(requirement.program, "/");
  }
  if (missing.empty()) {
    return std::nullopt;
  }
  return fmt::format(
      "the benchmark '{}' needs {}, which {} {}. Install {}, or take the benchmark out of the plan.",
      benchmark.name, join(missing, ", "), missing.size() == 1 ? "is" : "are",
      is_path ? "missing or not executable" : "not on the PATH", missing.size() == 1 ? "it" : "them");
}

}  // namespace bootsift

#include "machine/plan/requirements.hpp"

#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "core/base/pattern.hpp"
#include "core/base/shell_words.hpp"
#include "machine/system/files.hpp"

namespace bootsift {
namespace {

std::string search_path_of(const Benchmark& benchmark, const Origin& origin) {
  return (benchmark.env.contains("PATH") ? benchmark.env : origin.env).at("PATH");
}

std::optional<fs::path> find_as_shell(const ProgramWord& program, const std::string& search_path,
                                      const Origin& origin) {
  if (program.is_script || contains(program.word, "/")) {
    const fs::path file = fs::absolute(program.word, origin.directory);
    const bool is_usable = program.is_script ? is_readable(file) : is_runnable(file);
    return is_usable ? std::optional(file) : std::nullopt;
  }
  for (const auto& directory : split(search_path, ":")) {
    if (fs::path file = fs::absolute(directory, origin.directory) / program.word; is_runnable(file)) {
      return file;
    }
  }
  return std::nullopt;
}

bool shell_would_find(const std::string& program, const Benchmark& benchmark, const Origin& origin) {
  return find_as_shell({program}, search_path_of(benchmark, origin), origin).has_value();
}

/// The text of a small shell script; empty for any other file.
std::string shell_text_of(const fs::path& file) {
  constexpr std::size_t longest = 64 << 10;
  if (!is_readable(file) || size_of(file) > longest) {
    return "";
  }
  const std::string text = read_file(file);
  const Strings first_line = split(text.substr(0, text.find('\n')), "/ \t");
  const bool names_shell = text.starts_with("#!") && std::ranges::any_of(first_line, [](const auto& word) {
                             return is_one_of(word, {"sh", "bash", "dash"});
                           });
  return names_shell || file.extension() == ".sh" ? text : "";
}

std::string with_params(const std::string& program, const Benchmark& benchmark) {
  return fill_placeholders(program, [&](const std::string& name) {
    return benchmark.params.contains(name) ? benchmark.params.at(name) : "{" + name + "}";
  });
}

Strings newest_first(const std::string& pattern) {
  Strings paths;
  for (const auto& path : expand_glob(pattern)) {
    paths.push_back(path.string());
  }
  std::ranges::sort(paths,
                    [](const auto& a, const auto& b) { return ::strverscmp(a.c_str(), b.c_str()) > 0; });
  return paths;
}

}  // namespace

std::optional<std::string> leading_program(const std::string& command) {
  const auto programs = programs_in(command, {});
  const bool is_plain = !programs.empty() && programs[0].is_needed && !programs[0].is_script;
  return is_plain ? std::optional(programs[0].word) : std::nullopt;
}

std::optional<std::string> missing_program(const std::string& command, const Origin& origin) {
  for (const auto& program : programs_in(command, origin.env)) {
    if (program.is_needed && !find_as_shell(program, origin.env.at("PATH"), origin)) {
      return program.word;
    }
  }
  return std::nullopt;
}

std::set<std::string> program_files(const Benchmark& benchmark, const Origin& origin,
                                    const Variables& variables) {
  std::set<std::string> files;
  Strings scripts{benchmark.setup, benchmark.prepare, benchmark.command};
  for (const auto& requirement : benchmark.requirements) {
    scripts.push_back(single_quoted(with_params(requirement.program, benchmark)));
  }
  for (std::size_t next = 0; next < scripts.size(); ++next) {
    for (const auto& program : programs_in(scripts[next], variables)) {
      const auto file = find_as_shell(program, search_path_of(benchmark, origin), origin);
      if (!file || !is_readable(*file)) {
        continue;
      }
      const bool is_new = files.insert(file->lexically_normal().string()).second;
      if (is_new) {
        scripts.push_back(shell_text_of(*file));
      }
    }
  }
  return files;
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

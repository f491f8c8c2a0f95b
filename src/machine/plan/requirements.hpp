#pragma once

#include <set>

#include "core/model/plan.hpp"

namespace bootsift {

/// The program that a shell command starts with, if that is plain to see and is not the shell's own.
std::optional<std::string> leading_program(const std::string& command);

/// The program or script that a command starts with, if the shell would not find it.
std::optional<std::string> missing_program(const std::string& command, const Origin& origin);

/// The files of the programs and scripts that a benchmark plainly runs, also from within shell scripts.
std::set<std::string> program_files(const Benchmark& benchmark, const Origin& origin,
                                    const Variables& variables);

/// Adds to the benchmark's PATH the directories of required programs that are installed off it.
void extend_path(Benchmark& benchmark, const Origin& origin);

/// The requirements that its commands would not find, with parameters filled in.
std::vector<Requirement> missing_programs(const Benchmark& benchmark, const Origin& origin);

/// "wrk (package wrk)".
std::string describe_requirement(const Requirement& requirement);

/// A sentence for each missing program, with the way out.
std::optional<std::string> missing_program_refusal(const Benchmark& benchmark, const Origin& origin);

}  // namespace bootsift

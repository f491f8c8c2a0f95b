#include "run/store/run_files.hpp"

#include <fmt/format.h>

#include "machine/system/tree.hpp"

namespace bootsift {
namespace {

fs::path make_benchmark_directory(const fs::path& parent, const std::string& folder, Reader reader) {
  make_private_directory(parent, reader, Passage::open);
  make_private_directory(parent / folder, reader);
  return parent / folder;
}

}  // namespace

fs::path run_directory(const Machine& machine, int run) {
  return machine.state_directory() / "runs" / std::to_string(run);
}

fs::path build_log(const fs::path& run_directory, std::size_t config) {
  return run_directory / "output" / fmt::format("build-{}.log", config + 1);
}

fs::path boot_output(const fs::path& run_directory, int boot) {
  return run_directory / "output" / fmt::format("boot-{}", boot);
}

bool make_run_directory(const fs::path& run_directory, Reader reader) {
  make_private_directory(run_directory, reader, Passage::open);
  make_private_directory(run_directory / "output", reader);
  make_private_directory(run_directory / "inputs", reader);
  return restrict_to(run_directory, reader, Passage::open);
}

void protect_run(const fs::path& run_directory, Reader reader) {
  make_private_directory(run_directory / "output", reader);
  for (const auto& entry : list_directory(run_directory)) {
    const bool is_for_benchmarks = is_one_of(entry.filename().string(), {"scratch", "keep"});
    restrict_to(entry, reader, is_for_benchmarks ? Passage::open : Passage::closed);
  }
}

fs::path make_scratch(const fs::path& run_directory, const std::string& folder, Reader reader) {
  return make_benchmark_directory(run_directory / "scratch", folder, reader);
}

fs::path make_keep(const fs::path& run_directory, const std::string& folder, Reader reader) {
  return make_benchmark_directory(run_directory / "keep", folder, reader);
}

bool remove_scratch(const fs::path& run_directory) {
  remove_tree(run_directory / "scratch");
  return !has_entry(run_directory / "scratch");
}

}  // namespace bootsift

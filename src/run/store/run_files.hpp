#pragma once

#include "machine/system/machine.hpp"
#include "machine/system/privacy.hpp"

namespace bootsift {

/// A run's directory is closed to all but root and its reader. Others may only pass through it, since a
/// benchmark that runs as another user must reach its scratch directory; so each entry is closed by itself.

fs::path run_directory(const Machine& machine, int run);
fs::path build_log(const fs::path& run_directory, std::size_t config);

/// Where the raw output and the kernel's log of one boot go.
fs::path boot_output(const fs::path& run_directory, int boot);

/// With its directories for output and inputs. Returns false if the reader cannot be let in.
bool make_run_directory(const fs::path& run_directory, Reader reader);

/// Closes every entry, whoever made it.
void protect_run(const fs::path& run_directory, Reader reader);

/// One benchmark's BOOTSIFT_SCRATCH.
fs::path make_scratch(const fs::path& run_directory, const std::string& folder, Reader reader);

/// A BOOTSIFT_KEEP.
fs::path make_keep(const fs::path& run_directory, const std::string& folder, Reader reader);

/// Returns whether all of it is gone: what is mounted there stays.
bool remove_scratch(const fs::path& run_directory);

}  // namespace bootsift

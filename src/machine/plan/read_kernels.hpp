#pragma once

#include "machine/plan/section.hpp"

namespace bootsift {

/// The keys of a plan that name a kernel, or say how to build one.

/// An existing file or directory, as an absolute path.
std::string read_path(const Value& value, const Origin& origin);

/// Files, in order. A glob stands for what it matches, and a directory for the patches in it.
Strings read_patches(const Value& list, const Origin& origin);

/// A name; a list of packages that make one kernel; or a table of `kernel` and `modules`.
KernelPattern read_kernel_pattern(const Value& value);

constexpr std::string_view kernel_choice_keys = "name kernel modules ref revert patches kconfig each_patch";

/// From a table that may hold `kernel_choice_keys`.
KernelChoice read_kernel_choice(const Section& section, const Value& table, const Plan& plan);

void read_build(const Value& table, Plan& plan);

}  // namespace bootsift

#include "machine/plan/read_matrix.hpp"

#include "machine/plan/read_kernels.hpp"

namespace bootsift {
namespace {

Axis read_flag_axis(const Value& list) {
  if (list.key() == mitigation_axis) {
    throw list.error(fmt::format("'{}' is the name of bootsift's own axis. Choose another.", list.key()));
  }
  Axis axis{list.key()};
  for (const auto& value : list.some_items()) {
    axis.values.push_back({format_words(value.words()), value.words()});
  }
  return axis;
}

/// As sysctl(8) reads a name: with slashes, or with dots and then a slash for a dot in a file's name.
std::string sysctl_path(const Value& list, const std::string& name) {
  const Sysctls parsed = parse_sysctl_file(name + "=", "");
  const Strings parts = parsed.size() == 1 ? split(parsed[0].path, "/") : Strings{};
  if (parts.size() < 2 || is_one_of("..", parts) || is_one_of(".", parts) ||
      name.find_first_of(" \t\n=*") != std::string::npos) {
    throw list.error(
        fmt::format("'{}' is no sysctl's name. Write one such as vm.swappiness = [1, 60].", name));
  }
  const std::string path = join(parts, "/");
  if (is_trigger(path)) {
    throw list.error(
        fmt::format("'{}' acts once, and holds no value to read back. Write to it in `setup`.", name));
  }
  if (is_one_of(path, {"kernel/panic", "kernel/panic_on_oops"})) {
    throw list.error(
        fmt::format("'{}' is what brings a crashed trial home. Remove it, and see [boot].", name));
  }
  return path;
}

/// A name with dots and no quotes is a table within a table.
void read_sysctl_axes(const Value& table, const std::string& prefix, std::vector<Axis>& axes) {
  for (const auto& entry : table.entries()) {
    const std::string name = prefix + entry.key();
    if (entry.node().is_table()) {
      read_sysctl_axes(entry, name + ".", axes);
      continue;
    }
    Sysctl sysctl{sysctl_path(entry, name)};
    if (std::ranges::count(axes, sysctl.name(), &Axis::name) > 0) {
      throw entry.error(fmt::format("two axes are named '{}'. Remove one.", sysctl.name()));
    }
    Axis& axis = axes.emplace_back(Axis{sysctl.name()});
    for (const auto& item : entry.some_items()) {
      sysctl.value = join(split(item.scalar()), " ");
      if (item.node().is_boolean()) {
        sysctl.value = item.boolean() ? "1" : "0";
      }
      if (sysctl.value.empty()) {
        throw item.error(
            fmt::format("a value of '{}' is empty. Write the kernel's default, to have that.", name));
      }
      sysctl.source = sysctl.name() + "=" + sysctl.value;
      axis.values.push_back({.label = sysctl.value, .sysctl = sysctl});
    }
  }
}

KernelChoice read_matrix_kernel(const Value& item, const Plan& plan) {
  if (item.node().is_table()) {
    return read_kernel_choice(Section(item, "a kernel of [matrix]", kernel_choice_keys), item, plan);
  }
  return {.kernel = read_kernel_pattern(item)};
}

}  // namespace

void read_matrix(const Value& table, Plan& plan) {
  const Section section(table, "[matrix]", "kernels remove flags sysctl mitigations");
  if (const auto remove = section.find("remove")) {
    plan.remove = remove->words();
  }
  const auto kernels = section.find("kernels");
  const auto flags = section.find("flags");
  const auto sysctls = section.find("sysctl");
  const auto mitigations = section.find("mitigations");
  if (!kernels && !flags && !sysctls && !mitigations) {
    return;
  }
  Matrix& matrix = plan.matrix.emplace();
  if (kernels) {
    for (const auto& kernel : kernels->some_items()) {
      matrix.kernels.push_back(read_matrix_kernel(kernel, plan));
    }
  } else {
    matrix.kernels.push_back({.kernel = {.where = table.where()}});
  }
  if (flags) {
    for (const auto& axis : flags->node().is_table() ? flags->entries() : std::vector{*flags}) {
      matrix.axes.push_back(read_flag_axis(axis));
    }
  }
  if (sysctls) {
    read_sysctl_axes(*sysctls, "", matrix.axes);
  }
  if (mitigations && mitigations->choice({"each"}) == "each") {
    matrix.each_mitigation = mitigations->where();
  }
}

}  // namespace bootsift

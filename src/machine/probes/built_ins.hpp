#pragma once

#include "core/base/clock.hpp"
#include "core/base/spelling.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// What the built-ins `boot-time`, `kernel-log` and `idle-power` measure. Each throws an Error if the machine
/// cannot tell.

/// Seconds, by stage: those of kernel, initrd, userspace and total that are known. `service_start` is the
/// uptime at which the boot service started, which ends the boot where there is no systemd to ask.
std::vector<std::pair<std::string, double>> boot_times(const Machine& machine,
                                                       std::optional<double> service_start);

/// The messages of this boot that match or, with no pattern, that are a WARNING, a BUG or an oops.
std::size_t count_in_kernel_log(const Machine& machine, const std::string& pattern);

enum class PowerSource { rapl, battery };
template <>
inline constexpr auto spellings<PowerSource> = spelt_as("rapl", "battery");

std::optional<PowerSource> find_power_source(const Machine& machine);

/// The mean, while this process sleeps.
double idle_watts(const Machine& machine, PowerSource source, Duration length);

std::optional<double> read_uptime(const Machine& machine);

}  // namespace bootsift

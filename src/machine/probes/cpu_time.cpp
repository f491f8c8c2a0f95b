#include "machine/probes/cpu_time.hpp"

namespace bootsift {

CpuTime read_cpu_time(const Machine& machine) {
  // The columns of /proc/stat's first line. Later ones count guests' time a second time.
  enum Column : std::size_t { label, user, nice, system, idle, iowait, irq, softirq, steal };
  const std::string stat = machine.fact("/proc/stat").value_or("");
  const Strings fields = split(stat.substr(0, stat.find('\n')));
  const auto ticks = [&](Column column) {
    return column < fields.size() ? to_double(fields[column]).value_or(0) : 0;
  };
  CpuTime time{.stolen = ticks(steal),
               .user = ticks(user) + ticks(nice),
               .kernel = ticks(system) + ticks(irq) + ticks(softirq),
               .idle = ticks(idle) + ticks(iowait)};
  time.busy = time.user + time.kernel + ticks(iowait) + time.stolen;
  return time;
}

}  // namespace bootsift

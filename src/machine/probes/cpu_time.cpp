#include "machine/probes/cpu_time.hpp"

namespace bootsift {

CpuTime read_cpu_time(const Machine& machine) {
  // The columns of /proc/stat's first line, after its label. Later ones count guests' time a second time.
  constexpr std::size_t idle_column = 4;
  constexpr std::size_t stolen_column = 8;
  const std::string stat = machine.fact("/proc/stat").value_or("");
  const Strings fields = split(stat.substr(0, stat.find('\n')));
  CpuTime time;
  for (std::size_t column = 1; column < fields.size() && column <= stolen_column; ++column) {
    const double ticks = to_double(fields[column]).value_or(0);
    if (column != idle_column) {
      time.busy += ticks;
    }
    if (column == stolen_column) {
      time.stolen = ticks;
    }
  }
  return time;
}

}  // namespace bootsift

#include "machine/workloads/workloads.hpp"

#include <sys/wait.h>

#include "core/base/error.hpp"
#include "machine/system/descriptor.hpp"
#include "machine/workloads/workload_loops.hpp"

namespace bootsift {

bool is_built_in(const std::string& name) { return workload_loops().contains(name); }

double run_workload(const std::string& name, double seconds, int copies, const std::string& directory) {
  const auto loop = workload_loops().find(name);
  if (loop == workload_loops().end()) {
    throw InputError("there is no workload '{}'. `bootsift benchmarks` lists them.", name);
  }
  // Closing the gate starts all the copies at once.
  Pipe gate;
  Pipe rates;
  for (int copy = 0; copy < copies; ++copy) {
    const pid_t child = fork_or_throw();
    if (child != 0) {
      continue;
    }
    gate.writer.close();
    char nothing = 0;
    [[maybe_unused]] const auto opened = ::read(gate.reader.get(), &nothing, 1);
    const double rate = loop->second({seconds, copy, directory});
    const auto written = ::write(rates.writer.get(), &rate, sizeof rate);
    ::_exit(written == sizeof rate ? 0 : 1);
  }
  gate.writer.close();
  rates.writer.close();
  double total = 0;
  int finished = 0;
  double rate = 0;
  while (::read(rates.reader.get(), &rate, sizeof rate) == sizeof rate) {
    total += rate;
    ++finished;
  }
  while (::wait(nullptr) > 0) {
  }
  if (finished != copies) {
    throw Error("only {} of {} copies of the workload finished.", finished, copies);
  }
  return total;
}

}  // namespace bootsift

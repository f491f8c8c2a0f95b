#include "bench/workloads.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <chrono>
#include <cstdint>

#include "system/descriptor.hpp"
#include "system/error.hpp"

namespace bootsift {
namespace {

/// Reading the clock can be a system call itself, so it is read after batches that grow to a millisecond.
template <typename Operation>
double rate_of(double seconds, Operation operation) {
  const auto start = std::chrono::steady_clock::now();
  std::uint64_t done = 0;
  double elapsed = 0;
  for (std::uint64_t batch = 1; elapsed < seconds;) {
    for (std::uint64_t i = 0; i < batch; ++i) {
      operation();
    }
    done += batch;
    const double before = std::exchange(
        elapsed, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    batch *= elapsed - before < 1e-3 ? 2 : 1;
  }
  return static_cast<double>(done) / elapsed;
}

template <std::size_t Size>
void send_and_receive(const Descriptor& to, const Descriptor& from, std::array<char, Size>& bytes) {
  if (::write(to.get(), bytes.data(), Size) != Size || ::read(from.get(), bytes.data(), Size) != Size) {
    throw system_failure("pass bytes through", "a pipe");
  }
}

double pipe_rate(double seconds) {
  const Pipe pipe;
  std::array<char, 512> bytes{};
  return rate_of(seconds, [&] { send_and_receive(pipe.writer, pipe.reader, bytes); });
}

double switch_rate(double seconds) {
  // On two CPUs this would measure waking from idle, and the scheduler's whim would split the results.
  cpu_set_t here;
  CPU_ZERO(&here);
  CPU_SET(::sched_getcpu(), &here);
  ::sched_setaffinity(0, sizeof here, &here);

  Pipe out;
  Pipe back;
  std::array<char, 1> token{};
  const pid_t partner = ::fork();
  if (partner < 0) {
    throw system_failure("start", "a process");
  }
  if (partner == 0) {
    out.writer.close();
    while (::read(out.reader.get(), token.data(), 1) == 1 &&
           ::write(back.writer.get(), token.data(), 1) == 1) {
    }
    ::_exit(0);
  }
  back.writer.close();
  const double round_trips = rate_of(seconds, [&] { send_and_receive(out.writer, back.reader, token); });
  out.writer.close();
  ::waitpid(partner, nullptr, 0);
  return 2 * round_trips;
}

}  // namespace

double run_workload(const std::string& name, double seconds) {
  if (name == "syscall") {
    return rate_of(seconds, [] { ::syscall(SYS_getppid); });
  }
  if (name == "pipe") {
    return pipe_rate(seconds);
  }
  if (name == "context-switch") {
    return switch_rate(seconds);
  }
  throw InputError("there is no workload '{}'.", name);
}

}  // namespace bootsift

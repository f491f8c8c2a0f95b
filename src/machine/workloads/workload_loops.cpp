#include "machine/workloads/workload_loops.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>

#include "core/base/error.hpp"
#include "machine/system/argument_vector.hpp"
#include "machine/system/process.hpp"

namespace bootsift {
namespace {

void must(bool done, std::string_view action) {
  if (!done) {
    throw system_failure(action, "in a workload");
  }
}

/// Reading the clock can be a system call itself, so it is read after batches that grow to a millisecond.
template <typename Operation>
double rate_of(const WorkloadCopy& copy, Operation operation) {
  constexpr double shortest_batch_seconds = 1e-3;
  const auto start = std::chrono::steady_clock::now();
  std::uint64_t done = 0;
  double elapsed = 0;
  for (std::uint64_t batch = 1; elapsed < copy.seconds;) {
    for (std::uint64_t i = 0; i < batch; ++i) {
      operation();
    }
    done += batch;
    const double before = elapsed;
    elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (elapsed - before < shortest_batch_seconds) {
      batch *= 2;
    }
  }
  return static_cast<double>(done) / elapsed;
}

template <std::size_t Size>
void send_and_receive(const Descriptor& to, const Descriptor& from, std::array<char, Size>& bytes) {
  must(::write(to.get(), bytes.data(), Size) == Size && ::read(from.get(), bytes.data(), Size) == Size,
       "pass bytes");
}

double pipe_rate(const WorkloadCopy& copy) {
  const Pipe pipe;
  std::array<char, 512> bytes{};
  return rate_of(copy, [&] { send_and_receive(pipe.writer, pipe.reader, bytes); });
}

/// On two CPUs a ping-pong would measure waking from idle, and the scheduler's whim would split the results.
void pin_to_one_cpu(int copy) {
  cpu_set_t cpus;
  must(::sched_getaffinity(0, sizeof cpus, &cpus) == 0, "read the CPU affinity");
  std::vector<int> allowed;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &cpus)) {
      allowed.push_back(cpu);
    }
  }
  const int chosen = allowed[copy % allowed.size()];
  CPU_ZERO(&cpus);
  CPU_SET(chosen, &cpus);
  must(::sched_setaffinity(0, sizeof cpus, &cpus) == 0, "set the CPU affinity");
}

struct ChannelEnd {
  const Descriptor& out;
  const Descriptor& in;
};

double round_trip_rate(const WorkloadCopy& copy, const ChannelEnd& ours, const ChannelEnd& theirs) {
  pin_to_one_cpu(copy.number);
  std::array<char, 1> token{};
  const pid_t partner = fork_or_throw();
  if (partner == 0) {
    while (::read(theirs.in.get(), token.data(), 1) == 1 && ::write(theirs.out.get(), token.data(), 1) == 1) {
    }
    ::_exit(0);
  }
  const auto stop = [](const pid_t* process) {
    ::kill(*process, SIGKILL);
    ::waitpid(*process, nullptr, 0);
  };
  const std::unique_ptr<const pid_t, decltype(stop)> stopper(&partner, stop);
  return rate_of(copy, [&] { send_and_receive(ours.out, ours.in, token); });
}

double switch_rate(const WorkloadCopy& copy) {
  const Pipe out;
  const Pipe back;
  constexpr int switches_per_trip = 2;
  return switches_per_trip * round_trip_rate(copy, {out.writer, back.reader}, {back.writer, out.reader});
}

struct LoopbackSocket {
  explicit LoopbackSocket(int type) : socket(::socket(AF_INET, type, 0)) {
    socklen_t size = sizeof address;
    must(::bind(socket.get(), name(), size) == 0 && ::getsockname(socket.get(), name(), &size) == 0,
         "bind to loopback");
  }
  sockaddr* name() { return reinterpret_cast<sockaddr*>(&address); }
  void connect(LoopbackSocket& other) const {
    must(::connect(socket.get(), other.name(), sizeof address) == 0, "connect over loopback");
  }

  Descriptor socket;
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
};

double tcp_rate(const WorkloadCopy& copy) {
  LoopbackSocket listener(SOCK_STREAM);
  const LoopbackSocket client(SOCK_STREAM);
  const int on = 1;
  for (const int socket : {listener.socket.get(), client.socket.get()}) {
    ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  }
  must(::listen(listener.socket.get(), 1) == 0, "listen on loopback");
  client.connect(listener);
  const Descriptor server(::accept(listener.socket.get(), nullptr, nullptr));
  must(static_cast<bool>(server), "accept a connection");
  return round_trip_rate(copy, {client.socket, client.socket}, {server, server});
}

double udp_rate(const WorkloadCopy& copy) {
  LoopbackSocket client(SOCK_DGRAM);
  LoopbackSocket server(SOCK_DGRAM);
  client.connect(server);
  server.connect(client);
  return round_trip_rate(copy, {client.socket, client.socket}, {server.socket, server.socket});
}

void await_success(pid_t child) {
  int status = 0;
  if (::waitpid(child, &status, 0) != child || status != 0) {
    throw Error("a workload's child process failed.");
  }
}

double fork_rate(const WorkloadCopy& copy) {
  return rate_of(copy, [] {
    const pid_t child = fork_or_throw();
    if (child == 0) {
      ::_exit(0);
    }
    await_success(child);
  });
}

/// Calls posix_spawn directly, since starting a program is the very thing that is measured.
double program_rate(const WorkloadCopy& copy, Strings arguments) {
  const ArgumentVector argv(std::move(arguments));
  const ArgumentVector no_environment(Strings{});
  return rate_of(copy, [&] {
    pid_t child = 0;
    errno = ::posix_spawn(&child, argv.data()[0], nullptr, nullptr, argv.data(), no_environment.data());
    must(errno == 0, "start a program");
    await_success(child);
  });
}

double exec_rate(const WorkloadCopy& copy) {
  return program_rate(copy, {find_program("true").value_or("/bin/true").string()});
}

double shell_rate(const WorkloadCopy& copy) {
  return program_rate(
      copy,
      {"/bin/sh", "-c",
       R"sh(for i in 1 2 3 4; do sum=$(echo "$i $sum" | { read -r a b; echo $((a + ${b:-0})); }); done; [ "$sum" = 10 ])sh"});
}

/// Megabytes a second, through the page cache.
template <std::size_t Buffer>
double file_copy_rate(const WorkloadCopy& copy) {
  constexpr off_t file_size = 2 * mebibyte;
  std::array<Descriptor, 2> files;
  for (auto& file : files) {
    std::string name = copy.directory + "/copy-XXXXXX";
    file = Descriptor(::mkstemp(name.data()));
    must(file && ::unlink(name.c_str()) == 0, "make a scratch file");
    write_all(file, std::string(file_size, 'x'), name);
  }
  std::vector<char> bytes(Buffer);
  off_t offset = 0;
  const double blocks = rate_of(copy, [&] {
    must(::pread(files[0].get(), bytes.data(), Buffer, offset) == Buffer &&
             ::pwrite(files[1].get(), bytes.data(), Buffer, offset) == Buffer,
         "copy a file");
    offset = (offset + Buffer) % file_size;
  });
  return blocks * Buffer / 1e6;
}

double page_fault_rate(const WorkloadCopy& copy) {
  constexpr std::size_t pages = 256;
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  return pages * rate_of(copy, [&] {
           void* const memory =
               ::mmap(nullptr, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
           must(memory != MAP_FAILED, "map memory");
           ::madvise(memory, pages * page, MADV_NOHUGEPAGE);
           for (std::size_t i = 0; i < pages; ++i) {
             static_cast<volatile char*>(memory)[i * page] = 1;
           }
           ::munmap(memory, pages * page);
         });
}

/// Each step needs the one before, the first comes from a volatile and the last goes to one: the compiler can
/// neither drop the steps nor overlap them.
template <typename Number, typename Step>
double chain_rate(const WorkloadCopy& copy, Number seed, Step step) {
  constexpr int steps = 1000;
  volatile Number kept = seed;
  return steps * rate_of(copy, [&] {
           Number value = kept;
           for (int i = 0; i < steps; ++i) {
             value = step(value);
           }
           kept = value;
         });
}

double integer_rate(const WorkloadCopy& copy) {
  return chain_rate<std::uint64_t>(copy, 1,
                                   [](std::uint64_t x) { return (x ^ x >> 29U) * 0x9e3779b97f4a7c15U + 1; });
}

/// The logistic map wanders within (0, 1), so it never meets the slow path for tiny numbers.
double float_rate(const WorkloadCopy& copy) {
  return chain_rate(copy, 0.3, [](double x) { return 3.9 * x * (1 - x); });
}

}  // namespace

pid_t fork_or_throw() {
  const pid_t child = ::fork();
  must(child >= 0, "start a process");
  return child;
}

const std::map<std::string, double (*)(const WorkloadCopy&)>& workload_loops() {
  static const std::map<std::string, double (*)(const WorkloadCopy&)> loops{
      {"syscall", [](const WorkloadCopy& copy) { return rate_of(copy, [] { ::syscall(SYS_getppid); }); }},
      {"pipe", pipe_rate},
      {"context-switch", switch_rate},
      {"fork", fork_rate},
      {"exec", exec_rate},
      {"file-copy-small", file_copy_rate<256>},
      {"file-copy-large", file_copy_rate<65536>},
      {"shell", shell_rate},
      {"page-fault", page_fault_rate},
      {"tcp", tcp_rate},
      {"udp", udp_rate},
      {"integer", integer_rate},
      {"float", float_rate},
  };
  return loops;
}

}  // namespace bootsift

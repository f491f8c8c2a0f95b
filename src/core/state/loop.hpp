#pragma once

#include "core/model/boot_request.hpp"
#include "core/model/sample.hpp"
#include "core/state/step.hpp"

namespace bootsift {

/// Where events go. Once append() returns, the event survives a power cut.
class Journal {
 public:
  virtual ~Journal() = default;
  virtual void append(int run, const Event& event, Timestamp time) = 0;
  /// Lets other users see how far the run has come. Failing to is no error.
  virtual void publish(const State& state) = 0;
};

/// Lets a long action record what it learns as it goes.
class Recorder {
 public:
  virtual ~Recorder() = default;
  virtual void record(const Event& event) = 0;
  virtual void record_sample(const Sample& sample) = 0;
};

/// All that the loop does to the machine. Failures are Errors.
class Host {
 public:
  virtual ~Host() = default;
  virtual Now look() = 0;
  virtual void sleep(Duration duration) = 0;
  /// As the Loader's functions of these names. disarm() reads back, and throws if something is still armed.
  virtual void arm(const BootRequest& request) = 0;
  virtual Disarmed disarm() = 0;
  virtual bool is_armed() = 0;
  virtual void arrive() = 0;
  /// Why the config can no longer be booted as it was at `start`.
  virtual std::optional<event::Withdrawn> check_files(const State& state, ConfigId config,
                                                      Recorder& recorder) = 0;
  virtual event::Verified inspect(const State& state) = 0;
  virtual event::Readied ready(const State& state, Recorder& recorder) = 0;
  /// Returns the event that ends the open benchmark.
  virtual Event measure(const State& state, Recorder& recorder) = 0;
  virtual event::ProfileEnded profile(const State& state, std::size_t benchmark, Recorder& recorder) = 0;
  /// Saves this boot's kernel log with the run, and returns what is alarming in it. Never throws.
  virtual std::vector<LogAlarm> keep_kernel_log(const State& state) = 0;
  /// Nothing if it was given up for the deadline, which is no fault of the source.
  virtual std::optional<event::BuildEnded> build(const State& state) = 0;
  virtual std::string last_words(const State& state) = 0;
  /// Returns what went wrong, if anything did.
  virtual std::optional<std::string> hook(const State& state, const std::string& name,
                                          const Variables& variables) = 0;
  /// Makes sure of all that the next boot will need, apart from the loader.
  virtual void prepare_to_arm(const State& state) = 0;
  /// Warns whoever is logged in, and gives them time.
  virtual void announce_reboot(const State& state) = 0;
  virtual void reboot(Destination destination) = 0;
};

/// How the caller follows a run.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void recorded(const State& state, const Event& event) = 0;
  virtual void halted(const State& state, Disarmed known) = 0;
  /// Must not throw: nothing may keep the machine from going home.
  virtual void save_reports(const State& state) = 0;
  virtual void say(const std::string& message) = 0;
};

struct Manner {
  /// The owner has typed a command, which outweighs a `bootsift.off` from earlier.
  bool at_owners_word = false;
  /// Stop before any long step, and leave it to the boot service.
  bool brief = false;
};

enum class LoopEnd { rebooting, resting, unfinished };

/// Records each intent, acts, and records the result, until a reboot has been requested or there is nothing
/// to do. An Error from the host fails the run, which still goes home; one from the journal passes through.
LoopEnd drive(State& state, Journal& journal, Host& host, Observer& observer, const Manner& manner = {});

}  // namespace bootsift

#pragma once

#include "core/model/stored_plan.hpp"
#include "core/state/loop.hpp"
#include "run/store/database.hpp"
#include "run/store/event_copy.hpp"
#include "run/store/run_files.hpp"

namespace bootsift {

fs::path state_file(const Machine& machine);
/// Holds a file for each run, named by its number, that anyone may read.
fs::path progress_directory(const Machine& machine);
/// Whoever holds this may act on the queue.
fs::path lock_file(const Machine& machine);

/// What a run keeps a copy of, so that nothing can move under it.
struct RunFiles {
  std::string plan_text;
  /// Patches and kconfigs, by name.
  std::map<std::string, std::string> inputs;
};

/// Every run's events, in one SQLite file, and a directory of plain files for each run. The file is root's
/// alone, and has a write-ahead log, so that not even root can hold up a run by reading it.
class Store : public Journal {
 public:
  /// Nothing if no run was ever started here. A newer format is an Error, and is left untouched.
  static std::optional<Store> open(const Machine& machine);
  static Store create(const Machine& machine);

  static constexpr int current_format = 2;
  [[nodiscard]] int format() const;
  /// Replaces a file of format 1. The caller holds the lock; this Store is of no use afterwards.
  void upgrade();

  /// Puts a run at the end of the queue, and returns its number.
  int add(const RunSpec& spec, const StoredPlan& plan, const RunFiles& files);
  void remove(int run);
  void append(int run, const Event& event, Timestamp time) override;
  void publish(const State& state) override;

  /// Sets aside disk space that append() frees when the disk is full, so that the run can end in good order.
  void reserve_space() const;

  /// Oldest first.
  [[nodiscard]] std::vector<int> runs() const;
  /// The runs that are not closed, in the order in which they go.
  [[nodiscard]] std::vector<int> queue() const;

  [[nodiscard]] State load(int run) const;
  /// The plan's commands and settings, as they were at `start`. Refused if another user could have changed
  /// them.
  [[nodiscard]] StoredPlan load_plan(const State& state) const;
  [[nodiscard]] fs::path directory(int run) const { return run_directory(machine_, run); }

 private:
  explicit Store(const Machine& machine);
  [[nodiscard]] std::vector<int> select_runs(const char* sql) const;
  void insert(int run, const Event& event, Timestamp time);
  void update_copy(int run, bool durably);

  Machine machine_;
  Database database_;
  /// By run.
  std::map<int, EventCopy> copies_;
};

}  // namespace bootsift

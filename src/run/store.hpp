#pragma once

#include "run/database.hpp"
#include "run/loop.hpp"
#include "run/proposal.hpp"

namespace bootsift {

/// Where a run keeps its plan, raw output and reports.
fs::path run_directory(const Machine& machine, int run);

fs::path build_log(const fs::path& run_directory, std::size_t config);
/// Whoever holds this may act on the queue.
fs::path lock_file(const Machine& machine);

/// Every run's events, in one SQLite file, and a directory of plain files for each run.
class Store : public Journal {
 public:
  /// Nothing if no run was ever started here. A newer format is an Error, and is left untouched.
  static std::optional<Store> open(const Machine& machine);
  static Store create(const Machine& machine);

  /// Changes with every write to the store, and costs one small read.
  static std::string version(const Machine& machine);

  /// Puts a run at the end of the queue, and returns its number.
  int add(const Proposal& proposal, const Plan& plan, std::string_view plan_text);
  void remove(int run);
  void append(int run, const Event& event, Timestamp time) override;

  /// Sets aside disk space that append() frees when the disk is full, so that the run can end in good order.
  void reserve_space() const;

  /// Oldest first.
  [[nodiscard]] std::vector<int> runs() const;
  /// The runs that are not closed, in the order in which they go.
  [[nodiscard]] std::vector<int> queue() const;

  [[nodiscard]] State load(int run) const;
  /// The plan's commands and settings, as they were at `start`. Only root may read them.
  [[nodiscard]] Plan load_plan(int run) const;
  [[nodiscard]] fs::path directory(int run) const { return run_directory(machine_, run); }

 private:
  explicit Store(const Machine& machine);
  [[nodiscard]] std::vector<int> select_runs(const char* sql) const;

  Machine machine_;
  Database database_;
};

}  // namespace bootsift

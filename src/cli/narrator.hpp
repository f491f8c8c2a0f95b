#pragma once

#include "core/state/loop.hpp"
#include "machine/system/machine.hpp"

namespace bootsift {

/// Narrates a run on standard error, and saves its reports.
class Narrator : public Observer {
 public:
  explicit Narrator(Machine machine) : machine_(std::move(machine)) {}

  void recorded(const State& state, const Event& event) override;
  void halted(const State& state, Disarmed known) override;
  void save_reports(const State& state) override;
  void say(const std::string& message) override;

 private:
  void update_login_notice(const State& state) const;

  Machine machine_;
};

}  // namespace bootsift

#include "run/rescue.hpp"

#include "boot/loader.hpp"
#include "kernel/trial_line.hpp"
#include "run/codec.hpp"
#include "system/error.hpp"

namespace bootsift {
namespace {

fs::path ticket_file(const Machine& machine) { return machine.state_directory() / "ticket.json"; }

}  // namespace

void write_ticket(const Machine& machine, const Plan& plan) {
  const std::string ticket = encode_plan({.origin = plan.origin, .boot = plan.boot});
  if (read_fact(ticket_file(machine)) != ticket) {
    write_file(ticket_file(machine), ticket, 0600);
  }
}

void remove_ticket(const Machine& machine) { remove_path(ticket_file(machine)); }

std::optional<Plan> read_ticket(const Machine& machine) {
  try {
    require_private(machine.state_directory());
    require_private(ticket_file(machine));
    return decode_plan(read_file(ticket_file(machine)));
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void disarm_without_state(const Machine& machine) {
  const Plan plan = read_ticket(machine).value_or(Plan{});
  std::unique_ptr<Loader> loader;
  try {
    loader = make_loader(machine, plan.boot, plan.origin);
  } catch (const Error&) {
    return;
  }
  loader->disarm();
}

bool is_in_trial(const Machine& machine) {
  return last_value(parse_words(machine.command_line()), marker_name).has_value();
}

}  // namespace bootsift

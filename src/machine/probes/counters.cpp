#include "machine/probes/counters.hpp"

namespace bootsift {
namespace {

/// The numbers that follow the label which begins a line, up to the first word that is none.
std::vector<double> numbers_after(std::string_view text, const std::string& label, std::size_t most) {
  std::vector<double> numbers;
  for (std::size_t at = text.find(label); at != std::string_view::npos; at = text.find(label, at + 1)) {
    if (at > 0 && text[at - 1] != '\n' && text[at - 1] != ' ') {
      continue;
    }
    std::string_view rest = text.substr(at + label.size());
    while (numbers.size() < most) {
      rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
      const std::string_view word = rest.substr(0, rest.find_first_of(" \n"));
      const auto number = to_double(word);
      if (!number) {
        break;
      }
      numbers.push_back(*number);
      rest.remove_prefix(word.size());
    }
    break;
  }
  return numbers;
}

Counts read_counters(const Machine& machine) {
  Counts counts;
  const auto add = [&](Counter counter, std::string_view text, const std::string& label,
                       std::size_t columns = 1) {
    for (const double number : numbers_after(text, label, columns)) {
      counts[counter] += number;
    }
  };
  const std::string stat = machine.fact("/proc/stat").value_or("");
  add(Counter::context_switches, stat, "ctxt ");
  add(Counter::interrupts, stat, "intr ");
  add(Counter::tlb_shootdowns, machine.fact("/proc/interrupts").value_or(""), "TLB:", SIZE_MAX);
  const std::string memory = machine.fact("/proc/vmstat").value_or("");
  add(Counter::page_faults, memory, "pgfault ");
  add(Counter::major_faults, memory, "pgmajfault ");
  for (const char* const reclaimer : {"pgsteal_kswapd ", "pgsteal_direct ", "pgsteal_khugepaged "}) {
    add(Counter::pages_reclaimed, memory, reclaimer);
  }
  add(Counter::pages_swapped, memory, "pswpin ");
  add(Counter::pages_swapped, memory, "pswpout ");
  // In spite of their names, these two count KiB.
  add(Counter::kib_read, memory, "pgpgin ");
  add(Counter::kib_written, memory, "pgpgout ");
  for (const auto& [counter, file] : {std::pair{Counter::cpu_pressure, "/proc/pressure/cpu"},
                                      {Counter::memory_pressure, "/proc/pressure/memory"},
                                      {Counter::io_pressure, "/proc/pressure/io"}}) {
    for (const double microseconds : numbers_after(machine.fact(file).value_or(""), "total=", 1)) {
      counts[counter] = microseconds / 1e6;
    }
  }
  return counts;
}

}  // namespace

CounterMeter::CounterMeter(const Machine& machine)
    : machine_(machine), energy_(machine), start_(read_counters(machine)) {}

Counts CounterMeter::counts(double seconds) const {
  Counts moved;
  if (const auto joules = energy_.joules(seconds)) {
    moved[Counter::joules] = *joules;
  }
  for (const auto& [counter, now] : read_counters(machine_)) {
    // One that went back has wrapped, or has lost a CPU.
    if (start_.contains(counter) && now >= start_.at(counter)) {
      moved[counter] = now - start_.at(counter);
    }
  }
  return moved;
}

void add_execution(Tally& tally, const Counts& counts, double seconds) {
  tally.seconds += seconds;
  if (++tally.executions == 1) {
    tally.counts = counts;
    return;
  }
  std::erase_if(tally.counts, [&](const auto& sum) { return !counts.contains(sum.first); });
  for (auto& [counter, sum] : tally.counts) {
    sum += counts.at(counter);
  }
}

}  // namespace bootsift

#pragma once

#include <tuple>

#include "report/analysis/report.hpp"

namespace bootsift {

/// A file of results. Its path is only a label.
struct ResultFile {
  std::string path;
  std::string text;
  /// For results whose file does not name their config.
  std::string name;
  /// The user gave `name`. It then replaces the file's own, and files that share it are boots of one config.
  bool is_named_by_user = false;
  /// No other file is being compared with it.
  bool is_alone = false;
  /// Of its text, which is dropped once it has been read.
  std::string digest;
};

constexpr std::size_t most_compared_configs = 1'000;
/// Configs times metrics.
constexpr std::size_t most_compared_results = 2'000'000;

/// The design that a file states. One that bootsift cannot have written is an InputError.
Design checked_design(double margin_percent, const std::vector<double>& looks, int planned_looks);

/// A file's allowance for noise between boots. One out of range is an InputError.
double checked_boot_noise(double percent);

/// A number in another unit. One that overflows is an InputError.
double scaled(double value, double factor);

/// Turns all of a boot's numbers into another unit.
void scale_boot(BootSamples& boot, double factor);

/// Gathers results under their configs and metrics, each in the order first seen. Too many are an InputError.
class Collector {
 public:
  std::size_t config(const std::string& name);
  /// One whose unit converts to that of an earlier one of its name is that one, so its numbers must be
  /// multiplied by factor(). Two that differ only in which way is better are an InputError.
  std::size_t metric(const Metric& metric);
  [[nodiscard]] double factor(const Metric& metric) const;
  /// The unit that its numbers are gathered in.
  [[nodiscard]] std::string unit_of(const Metric& metric) const;

  /// The boot of that number, which is added if it is new.
  BootSamples& boot(std::size_t config, std::size_t metric, int number);
  /// A new boot that is all the evidence there may be, and so is judged from its runs.
  BootSamples& add_lone_boot(std::size_t config, std::size_t metric);
  /// The newest such boot that takes single runs, which is added if there is none.
  BootSamples& lone_boot(std::size_t config, std::size_t metric);

  /// Adds single runs, in the metric's own unit, to the config's lone boot.
  void add_runs(std::size_t config, const Metric& metric, const std::vector<double>& values);
  /// The same for what a file gives as means. Several are runs of one boot, and one keeps its error.
  void add_means(std::size_t config, const Metric& metric, const std::vector<RunSummary>& means);

  ConfigResult& at(std::size_t config) { return input_.results.configs.at(config); }
  /// For all but the lists of configs and metrics.
  ReportInput& input() { return input_; }

  /// Counts each config's boots, and gives it a status if it has none. Finds any resolution that was not
  /// stated.
  ReportInput finish();

 private:
  void require_within_limits() const;

  ReportInput input_;
  std::map<std::string, std::size_t, std::less<>> configs_;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> metrics_;
  std::map<std::tuple<std::size_t, std::size_t, int>, std::size_t> boots_;
};

}  // namespace bootsift

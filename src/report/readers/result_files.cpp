#include "report/readers/result_files.hpp"

#include <algorithm>
#include <climits>

#include "core/base/error.hpp"
#include "report/analysis/figures.hpp"
#include "report/readers/readers.hpp"

namespace bootsift {
namespace {

/// "run-6.1.txt" is "run-6.1", and "run-6.1" stays as it is.
std::string without_extension(const std::string& path) {
  const auto dot = path.find_last_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return dot != std::string::npos && dot > 0 && path[dot] == '.' ? path.substr(0, dot) : path;
}

ReportInput read_one_file(ResultFile& file) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (file.text.starts_with(byte_order_mark)) {
    file.text.erase(0, byte_order_mark.size());
  }
  if (contains(file.text, {"\0", 1})) {
    throw InputError(
        "it is not plain text. From a spreadsheet, save it as \"CSV UTF-8\"; unpack it if it is packed.");
  }
  // Text that was copied from a web page has these for spaces.
  file.text = replace_all(std::move(file.text), "\u00a0", " ");
  Collector results;
  const auto readers = {read_json_results, read_pts_results, read_csv_results, read_unixbench_results,
                        read_time_results};
  if (std::ranges::none_of(readers, [&](const auto& read) { return read(file, results); })) {
    throw InputError(
        "it holds no results that bootsift can read. It takes its own JSON and CSV, Phoronix composite.xml, "
        "UnixBench logs, hyperfine JSON, lines from `time`, and a CSV with the columns "
        "test,variant,unit,better,config,value.");
  }
  ReportInput input = results.finish();
  if (std::ranges::none_of(input.results.configs, has_samples)) {
    throw InputError("it holds no results. {}", input.warnings.empty()
                                                    ? "Check that it is whole, and the right file."
                                                    : "Note that " + input.warnings.front());
  }
  if (file.is_named_by_user && input.results.configs.size() > 1) {
    throw InputError("it holds several configs, so they cannot all be named '{}'. Leave the name out.",
                     file.name);
  }
  if (file.is_named_by_user) {
    input.results.configs.front().name = file.name;
    input.profiles.clear();
  }
  return input;
}

/// Adds one config of one file. A name that is taken by the same tests means another machine or another
/// night, and pooling those would mislabel both.
void merge_config(const ResultFile& file, ConfigResult config, const std::vector<std::size_t>& metrics,
                  Collector& all) {
  std::size_t index = all.config(config.name);
  const auto clashes = [&] {
    return std::ranges::any_of(config.samples, [&](const auto& entry) {
      return all.at(index).samples.contains(metrics[entry.first]);
    });
  };
  for (int copy = 1; !file.is_named_by_user && clashes(); ++copy) {
    const bool by_file = copy == 1 && config.name != file.name;
    index = all.config(fmt::format("{} ({})", config.name, by_file ? file.name : std::to_string(copy + 1)));
  }
  ConfigResult& merged = all.at(index);
  int earlier_boots = 0;
  for (const auto& [metric, boots] : merged.samples) {
    if (file.is_named_by_user && !boots.empty()) {
      earlier_boots = std::max(earlier_boots, boots.back().boot);
    }
  }
  auto samples = std::exchange(config.samples, {});
  if (merged.samples.empty()) {
    config.name = merged.name;
    merged = std::move(config);
  }
  for (auto& [metric, boots] : samples) {
    for (auto& boot : boots) {
      boot.boot = static_cast<int>(std::min<std::int64_t>(std::int64_t{boot.boot} + earlier_boots, INT_MAX));
      merged.samples[metrics[metric]].push_back(std::move(boot));
    }
  }
}

void merge_file(const ResultFile& file, ReportInput input, Collector& all) {
  const bool is_first = all.input().results.configs.empty();
  std::vector<std::size_t> metrics;
  metrics.reserve(input.results.metrics.size());
  for (const auto& metric : input.results.metrics) {
    metrics.push_back(all.metric(metric));
  }
  for (auto& config : input.results.configs) {
    for (auto& [metric, boots] : config.samples) {
      const double factor = all.factor(input.results.metrics[metric]);
      std::ranges::for_each(boots, [&](BootSamples& boot) { scale_boot(boot, factor); });
    }
    merge_config(file, std::move(config), metrics, all);
  }
  all.input().results.sweeps.merge(input.results.sweeps);
  if (const auto state = state_sentence(input)) {
    all.input().warnings.push_back(file.name + ": " + *state);
  }
  // Results that were looked at several times keep their share of the chance of a false alarm.
  Design& design = all.input().design;
  design.planned_looks = std::max(design.planned_looks, input.design.planned_looks);
  if (is_first) {
    design.margin_percent = input.design.margin_percent;
  }
  all.input().warnings.insert(all.input().warnings.end(), input.warnings.begin(), input.warnings.end());
}

/// Files that share a name are boots of one config, so each must be meant as one.
void refuse_false_boots(const std::vector<ResultFile>& files) {
  for (auto file = files.begin(); file != files.end(); ++file) {
    for (auto other = files.begin(); other != file; ++other) {
      if (other->name == file->name && other->is_named_by_user != file->is_named_by_user) {
        throw InputError(
            "{} and {} are both called '{}'. Give both that name, to make them boots of one config, or "
            "neither.",
            other->path, file->path, file->name);
      }
      if (other->name == file->name && file->is_named_by_user && other->text == file->text) {
        throw InputError("{} is the same as {}, and would count as another boot. Give it once.", file->path,
                         other->path);
      }
    }
  }
}

}  // namespace

void name_after_paths(std::vector<ResultFile>& files) {
  const auto short_name = [](const ResultFile& file) {
    return without_extension(file.path.substr(file.path.rfind('/') + 1));
  };
  for (auto& file : files) {
    const auto clashes = [&](const ResultFile& other) {
      return other.path != file.path && short_name(other) == short_name(file);
    };
    if (!file.is_named_by_user) {
      file.name = std::ranges::any_of(files, clashes) ? file.path : short_name(file);
    }
  }
}

ReportInput read_result_files(std::vector<ResultFile> files) {
  refuse_false_boots(files);
  Collector all;
  Strings names;
  for (auto& file : files) {
    try {
      file.is_alone = files.size() == 1;
      ReportInput input = read_one_file(file);
      if (file.is_alone) {
        input.name = input.name.empty() ? file.name : input.name;
        return input;
      }
      merge_file(file, std::move(input), all);
    } catch (const InputError& error) {
      throw InputError("{}: {}", file.path, error.what());
    }
    file.text = std::string();
    add_once(names, file.name);
  }
  all.input().name = join(names, ", ");
  return all.finish();
}

}  // namespace bootsift

#include "report/readers/result_files.hpp"

#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "core/stats/pairs.hpp"
#include "report/readers/merging.hpp"
#include "report/readers/readers.hpp"

namespace bootsift {
namespace {

/// "run-6.1.txt" is "run-6.1", and "run-6.1" stays as it is.
std::string without_extension(const std::string& path) {
  const auto dot = path.find_last_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return dot != std::string::npos && dot > 0 && path[dot] == '.' ? path.substr(0, dot) : path;
}

ReportInput read_one_file(ResultFile& file, const OutputPresets& presets) {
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
  const auto readers = {read_json_results,  read_pts_results,       read_google_benchmark_csv,
                        read_hyperfine_csv, read_csv_results,       read_unixbench_results,
                        read_time_results,  read_perf_stat_results, read_hyperfine_text};
  const bool is_known = !presets.is_chosen &&
                        std::ranges::any_of(readers, [&](const auto& read) { return read(file, results); });
  if (!is_known && !read_preset_results(file, presets.list, results)) {
    if (presets.is_chosen) {
      throw InputError("it holds no results that the preset {} can read. Check the file, or leave out --use.",
                       presets.list.at(0).name);
    }
    throw InputError(
        "it holds no results that bootsift can read. It takes its own JSON and CSV, the output of any "
        "preset's "
        "program, of `time`, `perf stat`, hyperfine and Google Benchmark (JSON or CSV), Phoronix "
        "composite.xml, and a CSV "
        "with the columns test,variant,unit,better,config,value. For another, write a preset and give it "
        "with --use.");
  }
  ReportInput input = results.finish();
  // Among other runs, one that measured nothing is still to be named.
  const bool may_be_empty = input.run && !file.is_alone && !file.is_named_by_user;
  if (!may_be_empty && std::ranges::none_of(input.results.configs, has_samples)) {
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

/// Files that share a name are boots of one config, so each must be meant as one.
void refuse_false_boots(const std::vector<ResultFile>& files) {
  std::map<std::string, const ResultFile*> by_name;
  std::map<std::pair<std::string, std::string>, const ResultFile*> by_text;
  for (const auto& file : files) {
    const ResultFile& namesake = *by_name.try_emplace(file.name, &file).first->second;
    if (namesake.is_named_by_user != file.is_named_by_user) {
      throw InputError(
          "{} and {} are both called '{}'. Give both that name, to make them boots of one config, or "
          "neither.",
          namesake.path, file.path, file.name);
    }
    const auto [twin, is_new] = by_text.try_emplace({file.name, file.digest}, &file);
    if (!is_new && file.is_named_by_user) {
      throw InputError("{} is the same as {}, and would count as another boot. Give it once.", file.path,
                       twin->second->path);
    }
  }
}

}  // namespace

void name_after_paths(std::vector<ResultFile>& files) {
  const auto short_name = [](const ResultFile& file) {
    return without_extension(file.path.substr(file.path.rfind('/') + 1));
  };
  std::map<std::string, std::set<std::string>> paths;
  for (const auto& file : files) {
    paths[short_name(file)].insert(file.path);
  }
  for (auto& file : files) {
    if (!file.is_named_by_user) {
      file.name = paths[short_name(file)].size() > 1 ? file.path : short_name(file);
    }
  }
}

std::vector<ReportInput> read_result_files(std::vector<ResultFile> files, const OutputPresets& presets) {
  for (auto& file : files) {
    file.is_alone = files.size() == 1;
    file.digest = digest(file.text);
  }
  refuse_false_boots(files);
  std::vector<ReadFile> all;
  for (auto& file : files) {
    try {
      ReportInput input = read_one_file(file, presets);
      file.text = std::string();
      all.push_back({file, std::move(input)});
    } catch (const InputError& error) {
      throw InputError("{}: {}", file.path, error.what());
    }
  }
  if (all.size() > 1) {
    return merge_files(std::move(all));
  }
  std::vector<ReportInput> only;
  ReportInput& input = only.emplace_back(std::move(all.at(0).input));
  input.name = input.name.empty() ? files[0].name : input.name;
  return only;
}

}  // namespace bootsift

#include "git_bisect.hpp"

#include <fmt/format.h>

#include <sstream>

#include "machine/system/process.hpp"

namespace bootsift::simulated {

GitTrial::GitTrial(const History& history, std::uint32_t culprit, const Noise& noise, Dice& dice) {
  double midpoint = 0;
  for (int boot = 0; boot < boots_of_the_ends; ++boot) {
    midpoint += noise.boot(boot % 2 == 1, dice) / boots_of_the_ends;
  }
  for (const bool is_bad : reach_of(history, culprit)) {
    looks_bad.push_back(noise.boot(is_bad, dice) > midpoint);
  }
}

GitRepository::GitRepository(const History& history)
    : directory_(fs::temp_directory_path() / fs::unique_path("bisect-bench-%%%%%%%%")) {
  std::string stream;
  const auto add = [&](std::size_t mark) {
    stream += fmt::format("commit refs/heads/made\nmark :{}\ncommitter Bench <> {} +0000\ndata 0\n", mark,
                          1'000'000'000 + mark);
  };
  add(1);
  for (std::size_t commit = 0; commit < history.size(); ++commit) {
    add(commit + 2);
    const auto& parents = history[commit];
    stream += fmt::format("from :{}\n", parents.empty() ? 1 : parents[0] + 2);
    for (std::size_t other = 1; other < parents.size(); ++other) {
      stream += fmt::format("merge :{}\n", parents[other] + 2);
    }
  }
  write_file(directory_ / "stream", stream);
  std::ignore = shell("git init -q --bare -b made . && git fast-import --quiet --export-marks=marks <stream");
  ids_.resize(history.size() + 1);
  std::istringstream marks(read_file(directory_ / "marks"));
  for (std::string mark, id; marks >> mark >> id;) {
    ids_.at(std::stoul(mark.substr(1)) - 1) = id;
  }
}

GitRepository::~GitRepository() {
  boost::system::error_code ignored;
  fs::remove_all(directory_, ignored);
}

GitResult GitRepository::bisect(const GitTrial& trial) const {
  std::string bad_ones;
  for (std::size_t commit = 0; commit < trial.looks_bad.size(); ++commit) {
    if (trial.looks_bad[commit]) {
      bad_ones += ids_[commit + 1] + "\n";
    }
  }
  write_file(directory_ / "looks-bad", bad_ones);
  std::istringstream said(shell(fmt::format(R"(set -e; : >steps
git bisect start --no-checkout {} {} >/dev/null
git bisect run sh -c 'echo >>steps; ! grep -qFf BISECT_HEAD looks-bad' >/dev/null
git rev-parse refs/bisect/bad; wc -l <steps; git bisect reset >/dev/null)",
                                            ids_.back(), ids_.front())));
  std::string id;
  GitResult result;
  said >> id >> result.steps;
  result.named = static_cast<std::uint32_t>(std::ranges::find(ids_, id) - ids_.begin() - 1);
  return result;
}

std::string GitRepository::shell(const std::string& script) const {
  Command command = tool({"sh", "-c", script});
  command.directory = directory_;
  return run_checked(command, "git").output;
}

}  // namespace bootsift::simulated

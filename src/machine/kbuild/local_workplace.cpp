#include <thread>

#include "machine/kbuild/disk_watch.hpp"
#include "machine/kbuild/workplace.hpp"
#include "machine/plan/shell.hpp"
#include "machine/system/mounts.hpp"
#include "machine/system/tree.hpp"

namespace bootsift {
namespace {

class LocalWorkplace final : public Workplace {
 public:
  LocalWorkplace(Origin origin, fs::path directory, BuildLog& log)
      : origin_(std::move(origin)), directory_(std::move(directory)), log_(log) {
    origin_.directory = (directory_ / "source").string();
  }

  void prepare(const SourceTree& source, const Revision& revision, bool from_scratch) override {
    if (holds_mount(directory_ / "source") || holds_mount(directory_ / "output")) {
      throw Error(
          "something is mounted below {}, which the next build would empty. Unmount it, and run `bootsift "
          "continue`.",
          directory_.string());
    }
    remove_tree(directory_ / "output");
    if (from_scratch) {
      remove_tree(directory_ / "objects");
      source.remove_checkout();
    }
    make_directory(directory_ / "output");
    make_directory(directory_ / "objects");
    source.check_out(revision);
  }

  void run_step(std::string_view what, const std::string& script) override {
    Variables all = variables;
    all.insert({{"BOOTSIFT_KCONFIG", (directory_ / "kconfig").string()},
                {"BOOTSIFT_LD", (directory_ / "layout-ld").string()},
                {"BOOTSIFT_OUT", (directory_ / "output").string()},
                {"BOOTSIFT_OBJECTS", (directory_ / "objects").string()},
                {"BOOTSIFT_JOBS", std::to_string(processors())},
                {"CCACHE_DIR", (directory_.parent_path() / "ccache").string()},
                {"CCACHE_BASEDIR", directory_.string()}});
    run_watching_disks(log_, what, plan_command(origin_, script, all, no_time_limit));
  }

  void write(const std::string& name, const std::string& text) override {
    write_file(directory_ / name, text);
  }
  std::string read(const std::string& name) override { return read_file(directory_ / name); }

  void deliver(const fs::path& directory) override {
    for (const auto& entry : list_directory(directory_ / "output")) {
      fs::rename(entry, directory / entry.filename());
    }
  }

 private:
  Origin origin_;
  fs::path directory_;
  BuildLog& log_;
};

}  // namespace

unsigned processors() { return std::max(1U, std::thread::hardware_concurrency()); }

std::unique_ptr<Workplace> local_workplace(const Origin& origin, const fs::path& directory, BuildLog& log) {
  return std::make_unique<LocalWorkplace>(origin, directory, log);
}

}  // namespace bootsift

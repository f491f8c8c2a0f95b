#include <fcntl.h>

#include "core/base/secrets.hpp"
#include "machine/kbuild/ssh.hpp"
#include "machine/kbuild/workplace.hpp"
#include "machine/packages/archive.hpp"

namespace bootsift {
namespace {

constexpr std::string_view data_mark = "bootsift-data-follows";

/// Begins every script. The workplace is the working directory from here on.
constexpr std::string_view enter = R"sh(set -e
export LC_ALL=C
cache=${XDG_CACHE_HOME:-$HOME/.cache}/bootsift
place=$cache/@NAME@
(umask 077 && mkdir -p "$place") && cd "$place" || exit 255
)sh";

/// A step that lost its connection, as to a power cut here, may still be running there. Each step takes the
/// turn, and one that finds its turn taken or its sshd gone ends itself with all that it started.
constexpr std::string_view take_turn = R"sh(echo $$ >turn
[ ! -e busy ] || sleep 3
: >busy
(while [ "$(cat turn)" = $$ ] && kill -0 $PPID; do sleep 1; done; kill 0) </dev/null >/dev/null 2>&1 &
watcher=$!
trap 'status=$?; kill $watcher; rm -f "$place/busy"; exit $status' EXIT
)sh";

constexpr std::string_view default_variables =
    R"sh(export BOOTSIFT_KCONFIG="$place/kconfig" BOOTSIFT_OUT="$place/output"
export BOOTSIFT_OBJECTS="$place/objects" BOOTSIFT_JOBS="$(getconf _NPROCESSORS_ONLN)"
export BOOTSIFT_LD="$place/layout-ld" CCACHE_DIR="$cache/ccache" CCACHE_BASEDIR="$place"
)sh";

/// A full disk there says nothing of the commit.
constexpr std::string_view run_script = R"sh(cd source
sh -c @SCRIPT@ </dev/null && exit
status=$?
set -- $(df -Pk . | tail -n 1)
if [ "$4" -lt 262144 ]; then
  echo "the builder's disk is full, at $place" >&2
  exit 255
fi
exit $status
)sh";

/// The pack holds the objects that the builder lacks. Attributes are off, so that files are byte for byte.
constexpr std::string_view check_out = R"sh(export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
rm -rf output
mkdir -p output objects source
cd source
[ -d .git ] || git init -q --template=
mkdir -p .git/info
echo '* -text -ident -filter -working-tree-encoding' >.git/info/attributes
rm -f .git/index.lock ../tree
git index-pack --stdin >/dev/null
git read-tree -u --reset @TREE@
git clean -qffdx
echo @TREE@ >../tree
)sh";

class RemoteWorkplace final : public Workplace {
 public:
  RemoteWorkplace(Origin origin, BuildSettings settings, const std::string& name, fs::path scratch,
                  BuildLog& log)
      : origin_(std::move(origin)),
        settings_(std::move(settings)),
        enter_(fill_template(enter, {{"NAME", name}})),
        parcel_(std::move(scratch) / "parcel"),
        log_(log) {}

  void prepare(const SourceTree& source, const Revision& revision, bool from_scratch) override {
    const std::string wipe = from_scratch ? "rm -rf tree source objects\n" : "";
    receive("reaching " + settings_.host, std::string(take_turn) + wipe + "[ ! -e tree ] || cat tree");
    const std::string held = trim(read_file(parcel_));
    source.write_pack(revision.tree, held, parcel_);
    send("sending the source", fill_template(check_out, {{"TREE", revision.tree}}));
  }

  void run_step(std::string_view what, const std::string& script) override {
    std::string all = enter_ + std::string(take_turn) + std::string(default_variables);
    for (const auto& [name, value] : variables) {
      all += fmt::format("export {}={}\n", name, single_quoted(value));
    }
    all += fill_template(run_script, {{"SCRIPT", single_quoted(script)}});
    // As input, since arguments show in `ps` on both machines, and [build] env may hold secrets.
    write_file(parcel_, "{\n" + all + "}\n", 0600);
    Command command = ssh_command(origin_, settings_, "exec sh -s");
    // ssh has no use for these, but their values must be known to be kept out of reports.
    std::ranges::copy_if(variables, std::inserter(command.environment, command.environment.end()),
                         [](const auto& variable) { return is_secret_name(variable.first); });
    command.input = parcel_;
    log_.run_step(what, command);
  }

  void write(const std::string& name, const std::string& text) override {
    write_file(parcel_, text, 0600);
    send("sending " + name, "cat >" + single_quoted(name));
  }

  std::string read(const std::string& name) override {
    receive("fetching " + name, "cat " + single_quoted(name));
    return read_file(parcel_);
  }

  void deliver(const fs::path& directory) override {
    receive("fetching the kernel", "cd output\ntar -cf - .");
    try {
      unpack_archive(parcel_, directory);
    } catch (const InputError& error) {
      throw BuildFault(BuildBlame::builder, "fetching the kernel failed: {}", error.what());
    }
    remove_file(parcel_);
  }

 private:
  /// Nothing that goes wrong in moving files is the fault of what is in them.
  void exchange(const std::string& what, const Command& command) {
    try {
      log_.run_step(what, command);
    } catch (const BuildTimeout&) {
      throw;
    } catch (const BuildFault& fault) {
      throw BuildFault(BuildBlame::builder, "{}", fault.what());
    }
  }

  void send(const std::string& what, const std::string& script) {
    Command command = ssh_command(origin_, settings_, enter_ + script);
    command.input = parcel_;
    exchange(what, command);
  }

  void receive(const std::string& what, const std::string& script) {
    const Descriptor file = open_file(parcel_, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    Command command =
        ssh_command(origin_, settings_, fmt::format("{}echo {}\n{}", enter_, data_mark, script));
    // What comes before the mark is from the builder's login scripts.
    const std::string mark = fmt::format("{}\n", data_mark);
    std::optional<std::string> greeting = "";
    command.on_output = [&](Stream /*stream*/, std::string_view bytes) {
      if (!greeting) {
        write_all(file, bytes, parcel_);
      } else if (const auto end = greeting->append(bytes).find(mark); end != std::string::npos) {
        write_all(file, greeting->substr(end + mark.size()), parcel_);
        greeting.reset();
      }
    };
    exchange(what, command);
  }

  Origin origin_;
  BuildSettings settings_;
  std::string enter_;
  /// Whatever is on its way, in either direction.
  fs::path parcel_;
  BuildLog& log_;
};

}  // namespace

std::unique_ptr<Workplace> remote_workplace(const Origin& origin, const BuildSettings& settings,
                                            const std::string& name, const fs::path& scratch, BuildLog& log) {
  return std::make_unique<RemoteWorkplace>(origin, settings, name, scratch, log);
}

}  // namespace bootsift

#include "machine/system/process.hpp"

#include <csignal>

#include "machine/system/machine.hpp"
#include "machine/system/process_tree.hpp"
#include "machine/system/tree.hpp"
#include "test.hpp"

using namespace bootsift;

namespace {
Command shell(const std::string& script) { return tool({"/bin/sh", "-c", script}); }
bool is_alive(const std::string& id) { return ::kill(std::stoi(id), 0) == 0; }
}  // namespace

TEST_CASE("arguments, output and the exit status arrive as they are") {
  const Outcome outcome =
      run(tool({"/bin/sh", "-c", "printf '%s|' \"$@\"; echo no >&2; exit 7", "sh", "", "\"a b\""}));
  CHECK(outcome.output == "|\"a b\"|");
  CHECK(outcome.describe() == "exited with status 7: no");
}

TEST_CASE("a timeout ends processes that have left the session") {
  Command command = shell("(setsid sleep 100 & echo $!); sleep 100");
  command.timeout = 2s;
  const Outcome outcome = run(command);
  CHECK(outcome.end == Outcome::End::timed_out);
  CHECK_FALSE(is_alive(outcome.output));
}

TEST_CASE("a server outlives its command, but not the scope around it") {
  std::string server;
  {
    const ProcessScope scope;
    Command command = shell("(while echo more >&2; do sleep 0.01; done) & echo $!");
    command.leave_background = true;
    server = run(command).output;
    run(shell("sleep 0.1"));
    CHECK(is_alive(server));
  }
  CHECK_FALSE(is_alive(server));
}

TEST_CASE("a command under a keeper ends as it would without one") {
  const ProcessScope scope;
  const auto kept = [](const std::string& script) {
    Command command = shell(script);
    command.leave_background = true;
    return run(command);
  };
  CHECK(kept("(exit 3 &); echo no >&2; exit 7").describe() == "exited with status 7: no");
  CHECK(kept("kill -TERM $$; exit 0").end == Outcome::End::signalled);
  CHECK_FALSE(kept("kill -KILL $PPID").succeeded());
}

TEST_CASE("a keeper with nothing to keep is gone when its command returns") {
  Command command = shell("echo $PPID");
  command.leave_background = true;
  CHECK_FALSE(is_alive(run(command).output));
}

TEST_CASE("a flood keeps its beginning and its end") {
  const Outcome outcome = run(shell("echo first; head -c 50000000 /dev/zero; echo last"));
  CHECK(outcome.output.size() <= 256 << 10);
  CHECK(outcome.output.starts_with("first\n"));
  CHECK(outcome.output.ends_with("last\n"));
}

TEST_CASE("links never lead out of the root") {
  const fs::path root = fs::canonical(fs::temp_directory_path()) / fs::unique_path();
  make_symlink("/etc", root / "absolute");
  make_symlink("../../../../etc", root / "relative");
  const Machine machine(root);
  CHECK(machine.path("/absolute/passwd") == root / "etc/passwd");
  CHECK(machine.path("/relative/passwd") == root / "etc/passwd");
  CHECK(machine.name_of(root / "etc") == "/etc");
  remove_tree(root);
}

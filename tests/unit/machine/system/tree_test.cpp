#include "machine/system/tree.hpp"

#include <sys/stat.h>

#include "test.hpp"

namespace bootsift {

TEST_CASE("a copied tree keeps its links, modes and times, whatever the umask") {
  const fs::path top = fs::temp_directory_path() / fs::unique_path();
  const fs::path from = top / "from";
  const fs::path to = top / "to";
  write_file(from / "kernel/a.ko", "module", 0664);
  fs::last_write_time(from / "kernel/a.ko", 1000);
  make_symlink("/nowhere", from / "build");
  make_symlink("kernel", from / "alias");
  ::chmod((from / "kernel").c_str(), 0555);

  const mode_t usual = ::umask(0077);
  copy_tree(from, to);
  ::umask(usual);

  CHECK(read_file(to / "kernel/a.ko") == "module");
  CHECK(fs::status(to / "kernel/a.ko").permissions() == 0664);
  CHECK(fs::status(to / "kernel").permissions() == 0555);
  CHECK(fs::last_write_time(to / "kernel/a.ko") == 1000);
  CHECK(fs::read_symlink(to / "build").string() == "/nowhere");
  CHECK(fs::read_symlink(to / "alias").string() == "kernel");
  remove_tree(top);
}

}  // namespace bootsift

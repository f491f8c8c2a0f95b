#include "machine/packages/archive.hpp"

#include "machine/system/process.hpp"

namespace bootsift {

void unpack_archive(const fs::path& archive, const fs::path& directory) {
  run_checked(tool({"tar", "-xf", archive.string(), "-C", directory.string()}), "tar");
}

}  // namespace bootsift

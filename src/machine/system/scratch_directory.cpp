#include "machine/system/scratch_directory.hpp"

#include <cstdlib>

#include "core/base/error.hpp"

namespace bootsift {

ScratchDirectory::ScratchDirectory() {
  std::string name = (fs::temp_directory_path() / "bootsift-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) {
    throw system_failure("make", name);
  }
  path_ = name;
}

ScratchDirectory::~ScratchDirectory() {
  boost::system::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace bootsift

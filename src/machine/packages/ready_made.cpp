#include "machine/packages/ready_made.hpp"

#include "core/base/error.hpp"

namespace bootsift {

void unpack_kernel(const ReadyMade& /*kernel*/, const fs::path& /*directory*/) {
  throw InputError("to be written");
}

}  // namespace bootsift

#pragma once

namespace bootsift {

/// Which way a metric improves.
enum class Better { higher, lower };

}  // namespace bootsift

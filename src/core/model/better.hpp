#pragma once

namespace bootsift {

/// Which way a metric improves.
enum class Better { higher, lower };

inline const char* better_name(Better better) { return better == Better::higher ? "higher" : "lower"; }

}  // namespace bootsift

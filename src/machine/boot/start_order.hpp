#pragma once

#include <string>
#include <string_view>

namespace bootsift {

// Debian's sysvinit runs a script only if /etc/init.d/.depend.start lists it, whatever links there are. That
// file is a makefile: a line of TARGETS, and for each a line of those that come before it.

/// With the service added after all others.
std::string with_service_last(std::string_view order, const std::string& service);
std::string without_service(std::string_view order, const std::string& service);

}  // namespace bootsift

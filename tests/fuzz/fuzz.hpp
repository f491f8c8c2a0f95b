#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

/// Each target defines this. It must return for any input.
void fuzz(const std::string& input);

/// Stops the fuzzer, which saves the input.
inline void require(bool holds, const char* promise) {
  if (!holds) {
    [[maybe_unused]] const int written = std::fprintf(stderr, "broken promise: %s\n", promise);
    std::abort();
  }
}

// NOLINTNEXTLINE(misc-definitions-in-headers,readability-identifier-naming): libFuzzer's entry, once a target
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz({data, data + size});
  return 0;
}

cmake_minimum_required(VERSION 3.22)
project(bootsift VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  # No build type: optimised, with assertions left in.
  add_compile_options(-O2)
endif()

option(BOOTSIFT_WERROR "Treat compiler warnings as errors" OFF)
option(BOOTSIFT_TESTS "Build the unit tests, if Catch2 and RapidCheck are installed" ON)
option(BOOTSIFT_UNITY "Compile each folder as one unit, which is several times as fast" ON)
option(BOOTSIFT_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(BOOTSIFT_FUZZ "The same, and the fuzzers too, with clang; see scripts/fuzz" OFF)

if(BOOTSIFT_SANITIZE OR BOOTSIFT_FUZZ)
  set(sanitizers -fsanitize=address,undefined $<$<BOOL:${BOOTSIFT_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_compile_options(${sanitizers} -fno-sanitize-recover=all -O1 -g1 -D_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})
endif()

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers $<$<BOOL:${BOOTSIFT_WERROR}>:-Werror>)
add_compile_definitions(_FILE_OFFSET_BITS=64)

include(GNUInstallDirs)
include(cmake/Embed.cmake)
include(cmake/Folders.cmake)

find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS filesystem)
find_package(cxxopts REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(pugixml REQUIRED)
find_library(csv_library csv REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(archive REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(git2 REQUIRED IMPORTED_TARGET libgit2>=1.4.3)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

add_subdirectory(src)

include(cmake/Install.cmake)

if(BOOTSIFT_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz)
  add_subdirectory(tests/bench)
endif()

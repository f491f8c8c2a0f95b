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
option(BOOTSIFT_FUZZ "Build the fuzzers, with clang; see scripts/fuzz" OFF)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers $<$<BOOL:${BOOTSIFT_WERROR}>:-Werror>)
add_compile_definitions(_FILE_OFFSET_BITS=64)

include(GNUInstallDirs)
include(cmake/Embed.cmake)

find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS filesystem)
find_package(cxxopts REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(git2 REQUIRED IMPORTED_TARGET libgit2>=1.4.3)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(toml REQUIRED IMPORTED_TARGET tomlplusplus)

# One library a directory, compiled as one unit so that each heavy header is read once.
function(add_layer name)
  file(GLOB sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  add_library(bootsift_${name} STATIC ${sources})
  set_target_properties(bootsift_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(bootsift_${name} PUBLIC src)
  target_link_libraries(bootsift_${name} PUBLIC ${ARGN})
endfunction()

embed_files(bootsift_embedded grub/* hooks/bootsift* presets/*.toml)

add_layer(system bootsift_embedded Boost::filesystem fmt::fmt Threads::Threads)
add_layer(kernel bootsift_system ZLIB::ZLIB)
add_layer(plan bootsift_kernel PkgConfig::toml PkgConfig::re2)
add_layer(stats bootsift_plan)
add_layer(search bootsift_stats)
add_layer(kbuild bootsift_search PkgConfig::git2)
add_layer(bench bootsift_kbuild)
add_layer(boot bootsift_bench)
add_layer(run bootsift_boot SQLite::SQLite3 nlohmann_json::nlohmann_json)
add_layer(report bootsift_run)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(bootsift ${cli_sources})
set_target_properties(bootsift PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_definitions(bootsift PRIVATE BOOTSIFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(bootsift PRIVATE bootsift_report cxxopts::cxxopts)

install(TARGETS bootsift)

if(BOOTSIFT_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
  add_subdirectory(tests/fuzz)
  add_subdirectory(tests/bench)
endif()

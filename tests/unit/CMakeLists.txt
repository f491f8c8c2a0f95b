find_package(Catch2 QUIET)
find_package(rapidcheck QUIET)
if(NOT Catch2_FOUND OR NOT rapidcheck_FOUND)
  message(STATUS "Catch2 or RapidCheck is missing: the unit tests will not be built")
  return()
endif()

# Compiling the tests' macros with optimisation costs far more time than it saves.
add_compile_options(-O0)

add_library(test_main STATIC main.cpp)
target_include_directories(test_main PUBLIC .)
target_link_libraries(test_main PUBLIC Catch2::Catch2 rapidcheck)

# A program for each folder, which links that folder and what it uses, and no more.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*/*_test.cpp)
list(TRANSFORM folders REPLACE "/[^/]*$" "")
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  cmake_path(GET folder FILENAME name)
  folder_targets(library ${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name}_test ${sources})
  compile_as_one_unit(${name}_test)
  target_link_libraries(${name}_test PRIVATE test_main ${library} fmt::fmt Boost::headers)
  add_test(NAME ${folder} COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endforeach()

# Compiles text files into a library, so that the binary works wherever it is copied.
# They are read back through src/system/embedded.hpp.
function(embed_files target)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  set(entries "")
  foreach(name IN LISTS names)
    file(READ ${PROJECT_SOURCE_DIR}/${name} text)
    string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name})
  endforeach()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in generated/embedded.cpp @ONLY)
  add_library(${target} STATIC ${PROJECT_BINARY_DIR}/generated/embedded.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
endfunction()

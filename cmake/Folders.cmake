# The library of a folder below src: core/base is bootsift_core_base.
function(folder_targets result)
  list(TRANSFORM ARGN REPLACE "/" "_")
  list(TRANSFORM ARGN PREPEND bootsift_)
  set(${result} ${ARGN} PARENT_SCOPE)
endfunction()

# One unit a folder, so that each heavy header is read once.
function(compile_as_one_unit target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BOOTSIFT_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# add_folder(FOLDER [USES folder...] [LINKS library...]) makes a library of a folder and its subfolders.
function(add_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS")
  folder_targets(target ${folder})
  folder_targets(used ${arg_USES})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} STATIC ${sources})
  compile_as_one_unit(${target})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  # Every folder may use fmt and Boost's headers.
  target_link_libraries(${target} PUBLIC ${used} PRIVATE fmt::fmt Boost::headers ${arg_LINKS})
  if(NOT BOOTSIFT_UNITY)
    # Then each header is compiled alone too.
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.hpp)
    foreach(header IN LISTS headers)
      file(CONFIGURE OUTPUT alone/${header}.cpp CONTENT "#include \"${header}\"\n")
      target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/alone/${header}.cpp)
    endforeach()
  endif()
endfunction()

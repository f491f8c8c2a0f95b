add_executable(bisect_bench EXCLUDE_FROM_ALL bisect_bench.cpp git_bisect.cpp)
set_target_properties(bisect_bench PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(bisect_bench PRIVATE ../unit)
target_link_libraries(bisect_bench PRIVATE bootsift_search)

add_executable(verdict_bench EXCLUDE_FROM_ALL verdict_bench.cpp)
target_include_directories(verdict_bench PRIVATE ../unit)
target_link_libraries(verdict_bench PRIVATE bootsift_search)

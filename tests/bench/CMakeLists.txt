add_executable(bisect_bench EXCLUDE_FROM_ALL bisect_bench.cpp git_bisect.cpp worlds.cpp)
compile_as_one_unit(bisect_bench)
target_include_directories(bisect_bench PRIVATE ../unit)
target_link_libraries(bisect_bench PRIVATE bootsift_core_search bootsift_machine_system fmt::fmt Boost::filesystem)

add_executable(verdict_bench EXCLUDE_FROM_ALL verdict_bench.cpp)
target_include_directories(verdict_bench PRIVATE ../unit)
target_link_libraries(verdict_bench PRIVATE bootsift_core_search bootsift_report_analysis fmt::fmt)

add_executable(benchmarks main.cpp blocks.cpp combined.cpp features.cpp jobs.cpp latency.cpp operator_loops.cpp
    operators.cpp overhead.cpp references.cpp topologies.cpp)
target_link_libraries(benchmarks PRIVATE sleet_checked)
target_compile_definitions(benchmarks PRIVATE SLEET_ROOT="${PROJECT_SOURCE_DIR}")

find_package(TBB QUIET)
if(TBB_FOUND)
    target_sources(benchmarks PRIVATE peers/tbb.cpp)
    target_link_libraries(benchmarks PRIVATE TBB::tbb)
    target_compile_definitions(benchmarks PRIVATE SLEET_BENCH_TBB)
else()
    message(STATUS "oneTBB was not found, so the benchmarks leave it out")
endif()

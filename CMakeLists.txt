cmake_minimum_required(VERSION 3.21)
project(sleet VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Apache Storm's model as a header-only C++20 library")

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
find_package(Threads REQUIRED)

add_library(sleet INTERFACE)
add_library(sleet::sleet ALIAS sleet)
target_compile_features(sleet INTERFACE cxx_std_20)
target_include_directories(sleet INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(sleet INTERFACE Threads::Threads)

option(SLEET_INSTALL "Install sleet's headers and CMake package" ${PROJECT_IS_TOP_LEVEL})
if(SLEET_INSTALL)
    set(package ${CMAKE_INSTALL_DATADIR}/cmake/sleet)
    file(WRITE ${PROJECT_BINARY_DIR}/sleetConfig.cmake [[
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/sleetTargets.cmake")
]])
    write_basic_package_version_file(sleetConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
    install(DIRECTORY include/ TYPE INCLUDE)
    install(TARGETS sleet EXPORT sleetTargets)
    install(EXPORT sleetTargets NAMESPACE sleet:: DESTINATION ${package})
    install(FILES ${PROJECT_BINARY_DIR}/sleetConfig.cmake ${PROJECT_BINARY_DIR}/sleetConfigVersion.cmake
            DESTINATION ${package})
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
    return()
endif()

# The rest is for working on sleet itself.
find_package(Catch2 QUIET)
option(SLEET_TESTS "Build the tests, fetching Catch2 if it is missing" ${Catch2_FOUND})
option(SLEET_BENCHMARKS "Build the benchmarks" OFF)
option(SLEET_WERROR "Treat warnings as errors" OFF)
set(SLEET_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_library(sleet_checked INTERFACE)
target_link_libraries(sleet_checked INTERFACE sleet)
target_compile_options(sleet_checked INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion $<$<BOOL:${SLEET_WERROR}>:-Werror>)
if(SLEET_SANITIZE)
    target_compile_options(sleet_checked INTERFACE -fsanitize=${SLEET_SANITIZE} -fno-sanitize-recover=all -g1)
    target_link_options(sleet_checked INTERFACE -fsanitize=${SLEET_SANITIZE})
endif()

add_subdirectory(examples)
if(SLEET_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
if(SLEET_BENCHMARKS)
    add_subdirectory(benchmarks)
endif()

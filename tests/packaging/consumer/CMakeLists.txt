cmake_minimum_required(VERSION 3.21)
project(consumer CXX)

if(SLEET_URL)
    include(FetchContent)
    FetchContent_Declare(sleet GIT_REPOSITORY ${SLEET_URL} GIT_TAG main)
    FetchContent_MakeAvailable(sleet)
else()
    find_package(sleet 0.1 REQUIRED)
endif()

# Two translation units, so that a missing `inline` fails to link.
add_executable(consumer main.cpp other.cpp)
target_link_libraries(consumer PRIVATE sleet::sleet)

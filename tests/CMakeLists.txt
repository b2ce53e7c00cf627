if(NOT Catch2_FOUND)
    include(FetchContent)
    FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v3.7.1 GIT_SHALLOW ON)
    FetchContent_MakeAvailable(Catch2)
endif()

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC Catch2::Catch2)
target_include_directories(test_main PUBLIC .)

# One program, and one CTest test for each of its files.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tests ${sources})
target_link_libraries(tests PRIVATE sleet_checked test_main)
target_compile_definitions(tests PRIVATE SLEET_ROOT="${PROJECT_SOURCE_DIR}")
target_precompile_headers(tests PRIVATE support/support.hpp)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_test(NAME ${name} COMMAND tests --filenames-as-tags "[#${name}]" --warn NoAssertions)
endforeach()

add_test(NAME examples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples/check $<TARGET_FILE_DIR:word_count>)

if(NOT SLEET_SANITIZE)
    # It replaces operator new, as the sanitizers do.
    add_executable(memory_tests memory/memory.cpp memory/heap.cpp)
    target_link_libraries(memory_tests PRIVATE sleet_checked test_main)
    add_test(NAME memory COMMAND memory_tests)

    foreach(name compile_errors packaging)
        add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}/check ${CMAKE_CXX_COMPILER})
    endforeach()
endif()

get_directory_property(names TESTS)
set_tests_properties(${names} PROPERTIES TIMEOUT 400 FAIL_REGULAR_EXPRESSION "No test cases matched")

if(NOT Catch2_FOUND)
    include(FetchContent)
    FetchContent_Declare(Catch2 GIT_REPOSITORY https://github.com/catchorg/Catch2.git GIT_TAG v3.7.1 GIT_SHALLOW ON)
    FetchContent_MakeAvailable(Catch2)
endif()

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC Catch2::Catch2)
target_include_directories(test_main PUBLIC .)
# The linker may take any inline function of the standard library from here, whose atomics must be seen.
if(SLEET_SANITIZE MATCHES thread)
    target_compile_options(test_main PRIVATE -fsanitize=thread)
endif()

# One program, and one CTest test for each of its files.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tests ${sources})
target_link_libraries(tests PRIVATE sleet_checked test_main)
target_compile_definitions(tests PRIVATE SLEET_ROOT="${PROJECT_SOURCE_DIR}")
target_precompile_headers(tests PRIVATE support/support.hpp)
# The pragma in coroutine/frame.hpp does not survive a precompiled header.
target_compile_options(tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    add_test(NAME ${name} COMMAND tests --filenames-as-tags "[#${name}]" --warn NoAssertions)
endforeach()

add_executable(page_fixture EXCLUDE_FROM_ALL page/fixture.cpp)
target_link_libraries(page_fixture PRIVATE sleet_checked)
target_compile_options(page_fixture PRIVATE -O0)

find_package(Python3 3.11 QUIET)
if(Python3_FOUND)
    add_test(NAME command_line
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/command_line/check.py $<TARGET_FILE:parallelism>)
endif()
if(Python3_FOUND AND NOT SLEET_SANITIZE MATCHES address) # There it is slow to build, and the fuzzer covers its reader.
    add_executable(multilang_fixture multilang/fixture.cpp)
    target_link_libraries(multilang_fixture PRIVATE sleet_checked)
    target_compile_options(multilang_fixture PRIVATE -O0)
    add_test(NAME multilang
             COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/multilang/host.py $<TARGET_FILE:multilang_fixture>)
endif()

if(NOT SLEET_SANITIZE)
    add_test(NAME examples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples/check $<TARGET_FILE_DIR:word_count>)

    # It replaces operator new, as the sanitizers do.
    add_executable(memory_tests memory/memory.cpp memory/heap.cpp)
    target_link_libraries(memory_tests PRIVATE sleet_checked test_main)
    add_test(NAME memory COMMAND memory_tests)

    # The thread sanitizer's instrumentation, with a runtime of our own.
    add_executable(sharing_tests sharing/sharing.cpp sharing/writers.cpp)
    set_source_files_properties(sharing/sharing.cpp PROPERTIES COMPILE_OPTIONS "-fsanitize=thread;-O0")
    target_link_libraries(sharing_tests PRIVATE sleet_checked test_main)
    add_test(NAME sharing COMMAND sharing_tests)

    # The simulation must catch a bug that shows only in some orders of events: an acker that lets a late message
    # count for the next root in the same slot.
    set(acker ${PROJECT_SOURCE_DIR}/include/sleet/tracking/tree_table.hpp)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${acker})
    file(READ ${acker} code)
    string(REPLACE "message.root < known.root || " "" code "${code}")
    file(CONFIGURE OUTPUT planted/sleet/tracking/tree_table.hpp CONTENT "${code}" @ONLY)
    add_executable(planted_bug simulation.cpp)
    target_include_directories(planted_bug BEFORE PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/planted)
    target_compile_options(planted_bug PRIVATE -O0)
    target_link_libraries(planted_bug PRIVATE sleet_checked test_main)
    add_test(NAME planted_bug COMMAND planted_bug --abort "tracked trees*")
    set_tests_properties(planted_bug PROPERTIES PASS_REGULAR_EXPRESSION "FAILED.*seed := [0-9]+")

    foreach(name compile_errors packaging)
        add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}/check ${CMAKE_CXX_COMPILER})
    endforeach()
endif()

get_directory_property(names TESTS)
set_tests_properties(${names} PROPERTIES TIMEOUT 400 FAIL_REGULAR_EXPRESSION "No test cases matched")

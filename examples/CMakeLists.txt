set(examples parallelism) # The sanitizers see the rest of the library through the tests.
if(NOT SLEET_SANITIZE)
    list(APPEND examples word_count tour blocks groupings replay testing orders monitor cluster access_log sensor_spikes market_bars)
    add_subdirectory(kafka)
endif()

foreach(example ${examples})
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE sleet_checked)
endforeach()

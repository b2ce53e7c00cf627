foreach(example word_count tour parallelism groupings replay testing orders monitor access_log sensor_spikes market_bars)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE sleet_checked)
endforeach()

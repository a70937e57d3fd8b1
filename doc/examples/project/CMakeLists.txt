cmake_minimum_required(VERSION 3.16)
project(scale C)

find_package(streamclk 0.1 REQUIRED)
add_executable(scale scale.c)
target_link_libraries(scale PRIVATE streamclk::streamclk)

# A stand-in for FlatBuffers. Its flatc writes a header for the schema that it is given.
cmake_minimum_required(VERSION 3.16)
project(FlatBuffers CXX)
option(FLATBUFFERS_BUILD_FLATC "" ON)
add_library(flatbuffers STATIC util.cpp)
if(FLATBUFFERS_BUILD_FLATC)
  add_executable(flatc flatc.cpp)
endif()

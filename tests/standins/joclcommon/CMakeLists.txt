# A stand-in for JOCLCommon: static unless BUILD_SHARED_LIBS is already on.
cmake_minimum_required(VERSION 3.10)
project(JOCLCommon CXX)
add_library(JOCLCommon src/main/native/Common.cpp)

# How JOCLBlast and JOCLBLAS name their libraries: after the host, and the size of a pointer.
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(AFTER_HOST linux-x86_64 PARENT_SCOPE)
else()
  set(AFTER_HOST linux-x86 PARENT_SCOPE)
endif()

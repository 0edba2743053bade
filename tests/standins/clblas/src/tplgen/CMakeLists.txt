cmake_minimum_required(VERSION 3.10)
project(tplgen C)
add_executable(tplgen main.c)

// Real doctest. A file named trouble in the device's tmp folder says how two of the cases go wrong.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <stdexcept>

static void misbehave() {
  std::string trouble;
  std::ifstream("../../trouble") >> trouble;
  std::cout << "</TestCase> status:0 ndkiln-end:0" << std::endl;
  CHECK(trouble != "fail");
  if (trouble == "throw") throw std::runtime_error("it <threw>\x01");
  if (trouble == "abort") std::abort();
  if (trouble == "kill") raise(SIGKILL);
  if (trouble == "exit") _exit(0);
  if (trouble == "late") std::atexit(std::abort);
  if (trouble == "hang") {
    std::ofstream("../../hanging") << getpid();
    for (;;) std::cout << "still here" << std::endl, sleep(1);
  }
}

TEST_SUITE("Core") {
  TEST_CASE("First") { CHECK(1 + 1 == 2); }
  TEST_CASE("Troubled") { misbehave(); }
  TEST_CASE("A name; with $(spaces)") { CHECK(access(".", W_OK) == 0); }
  TEST_CASE("TroubledToo") { SUBCASE("inner") { misbehave(); } }
  TEST_CASE("Last") {  // As in 24.02, where each backend is a subcase.
    SUBCASE("CpuRef") { CHECK(std::getenv("TMPDIR")); }
    SUBCASE("GpuAcc") { CHECK(access("/vendor/lib64/libOpenCL.so", F_OK) == 0); }
  }
  TEST_CASE("OnGpuAcc") { CHECK(access("/vendor/lib64/libOpenCL.so", F_OK) == 0); }
}

#line 1 "src/backends/cl/test/ClTests.cpp"
TEST_CASE("ClKernel") { CHECK(access("/vendor/lib64/libOpenCL.so", F_OK) == 0); }

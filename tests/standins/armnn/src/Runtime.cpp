#include <armnn/ArmNN.hpp>
#include <ghc/filesystem.hpp>
static int value = 1;
int runtime() { return value++; }

#include <armnn/ArmNN.hpp>
static int value = 4;
int network() { return value + layer(); }

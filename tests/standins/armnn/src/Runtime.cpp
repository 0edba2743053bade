#include <armnn/ArmNN.hpp>
static int value = 1;
int runtime() { return value++; }

#include <armnn/ArmNN.hpp>
int part() { return network(); }

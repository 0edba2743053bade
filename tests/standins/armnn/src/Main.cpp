#include <armnn/ArmNN.hpp>
int main() { return network(); }

#include "arm_compute/Operators.h"
int main() { return arm_compute::add(2, 3); }

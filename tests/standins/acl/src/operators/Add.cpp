#include "arm_compute/Operators.h"
namespace arm_compute
{
int add(int a, int b) { return a + b; }
} // namespace arm_compute

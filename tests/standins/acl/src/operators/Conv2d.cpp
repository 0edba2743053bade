#include "arm_compute/Operators.h"
namespace arm_compute
{
static int validate_arguments(int a) { return a > 0; }
int conv2d(int a) { return validate_arguments(a) * 9; }
} // namespace arm_compute

#include "arm_compute/Operators.h"
namespace arm_compute
{
static int validate_arguments(int a) { return a < 0; }
int softmax(int a) { return validate_arguments(a); }
} // namespace arm_compute

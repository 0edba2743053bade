#include "arm_compute/Operators.h"
namespace arm_compute
{
int graph_size() { return add(1, 2); }
} // namespace arm_compute

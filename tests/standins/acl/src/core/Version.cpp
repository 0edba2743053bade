#include "arm_compute/Operators.h"
namespace arm_compute
{
#ifndef FLAVOUR
#define FLAVOUR "stand-in"
#endif
const char *version() { return FLAVOUR " " __FILE__; }
} // namespace arm_compute

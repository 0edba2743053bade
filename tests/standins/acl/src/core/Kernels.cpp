#include "arm_compute/Operators.h"
namespace arm_compute
{
const char *kernel_source()
{
    return
#include "add.clembed"
        ;
}
} // namespace arm_compute

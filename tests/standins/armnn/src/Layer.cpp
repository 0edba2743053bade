#include <armnn/ArmNN.hpp>
int layer()
{
    int warned_of;
    return 3;
}

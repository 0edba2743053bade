#include <armnn/ArmNN.hpp>
#include "Cl_generated.h"
int cl() { return cl_version; }

#include <CL/cl.h>
extern "C" void CLBlastSgemm();

#include <CL/cl.h>
extern "C" void clblasSgemm();

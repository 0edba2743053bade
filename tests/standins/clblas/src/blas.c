#include <CL/cl.h>
extern int kernel, tile;
void clblasSgemm(void) { clFinish(&kernel + tile); }

#include <clBLAS.h>
extern "C" void bound() { clblasSgemm(); }

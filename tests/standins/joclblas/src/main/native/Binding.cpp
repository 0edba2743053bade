#include <clBLAS.h>
extern "C" void Java_org_jocl_bound() { clblasSgemm(); }

#include <clblast_c.h>
extern "C" void bound() { CLBlastSgemm(); }

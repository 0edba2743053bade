#include <clblast_c.h>
void CLBlastSgemm() { clFinish(0); }

#include <clblast_c.h>
extern "C" void Java_org_jocl_bound() { CLBlastSgemm(); }

#ifndef ANDROID
#include <jni.h>
#include <new>
void *allocate() { return operator new(1); }
#endif
extern "C" int common();
extern "C" int Java_org_jocl_CL_native() {
#ifndef ANDROID
  operator delete(allocate());
#endif
  return common();
}

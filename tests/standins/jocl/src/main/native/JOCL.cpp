#ifndef ANDROID
#include <jni.h>
#endif
extern "C" int common();
extern "C" int jocl() { return common(); }

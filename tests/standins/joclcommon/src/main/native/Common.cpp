#ifndef ANDROID
#include <GL/gl.h>
#endif
int calls;
extern "C" int common() { return ++calls; }

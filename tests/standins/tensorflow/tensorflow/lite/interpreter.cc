#ifndef __OPTIMIZE__
#error A release build must be optimised.
#endif
int tflite_invoke() { return 2; }

int tflite_allocate(void) { return 0; }

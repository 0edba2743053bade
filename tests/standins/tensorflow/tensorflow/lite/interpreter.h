int tflite_invoke();

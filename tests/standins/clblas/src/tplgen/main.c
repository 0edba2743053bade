#include <stdio.h>
int main(void) { return puts("int kernel = 1;") < 0; }

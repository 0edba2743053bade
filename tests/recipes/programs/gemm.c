/* Multiplies the matrices on standard input with CLBlast: M, N and K, then A, then B. */
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <stdio.h>
#include <stdlib.h>

static cl_mem matrix(cl_context context, size_t count, int given) {
    float *numbers = calloc(count, sizeof *numbers);
    for (size_t n = 0; given && n < count; n++)
        if (scanf("%f", numbers + n) != 1) exit(2);
    return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof *numbers, numbers, NULL);
}

int main(void) {
    size_t m, n, k;
    cl_platform_id platform;
    cl_device_id device;
    if (scanf("%zu %zu %zu", &m, &n, &k) != 3 || clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 2;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem a = matrix(context, m * k, 1), b = matrix(context, k * n, 1);
    cl_mem c = matrix(context, m * n, 0);
    float *product = calloc(m * n, sizeof *product);
    if (CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, m, n, k, 1, a,
                     0, k, b, 0, n, 0, c, 0, n, &queue, NULL) ||
        clEnqueueReadBuffer(queue, c, CL_TRUE, 0, m * n * sizeof *product, product, 0, NULL, NULL))
        return 1;
    for (size_t at = 0; at < m * n; at++) printf("%.0f\n", product[at]);
}

import static org.jocl.CL.*;

import org.jocl.*;

/** Squares four numbers on the first OpenCL device. */
public class Square {
    public static void main(String[] unused) {
        setExceptionsEnabled(true);
        cl_platform_id[] platforms = new cl_platform_id[1];
        clGetPlatformIDs(1, platforms, null);
        cl_device_id[] devices = new cl_device_id[1];
        clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, devices, null);
        cl_context context = clCreateContext(null, 1, devices, null, null, null);
        cl_command_queue queue = clCreateCommandQueueWithProperties(context, devices[0], null, null);
        String[] text = {"kernel void square(global int *n) { n += get_global_id(0); *n *= *n; }"};
        cl_program program = clCreateProgramWithSource(context, 1, text, null, null);
        clBuildProgram(program, 0, null, null, null, null);
        cl_kernel kernel = clCreateKernel(program, "square", null);
        int[] numbers = {1, 2, 3, 4};
        cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 16, Pointer.to(numbers), null);
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(buffer));
        clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {4}, null, 0, null, null);
        clEnqueueReadBuffer(queue, buffer, true, 0, 16, Pointer.to(numbers), 0, null, null);
        for (int number : numbers) {
            System.out.println(number);
        }
    }
}

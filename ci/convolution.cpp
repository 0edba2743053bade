// Runs one 3x3 convolution through Compute Library and prints the result, a number on each line.
// The inputs are small integers, so the result is exact; ci/convolution.py works out the same.
// An argument is the number of times to run it, for timing.
#include "arm_compute/core/Helpers.h"
#include "arm_compute/runtime/NEON/functions/NEConvolutionLayer.h"
#include "arm_compute/runtime/Tensor.h"

#include <cstdio>
#include <cstdlib>

using namespace arm_compute;

namespace
{
constexpr unsigned size = 8, channels = 3, kernel = 3, filters = 4, result_size = size - kernel + 1;

float &element(Tensor &tensor, unsigned index)
{
    const Coordinates position = index2coords(tensor.info()->tensor_shape(), index);
    return *reinterpret_cast<float *>(tensor.ptr_to_element(position));
}

void fill(Tensor &tensor, int step, int range)
{
    tensor.allocator()->allocate();
    for (unsigned i = 0; i < tensor.info()->tensor_shape().total_size(); ++i)
    {
        element(tensor, i) = static_cast<int>(i) * step % range - range / 2;
    }
}

void describe(Tensor &tensor, const TensorShape &shape)
{
    tensor.allocator()->init(TensorInfo(shape, 1, DataType::F32));
}
} // namespace

int main(int argc, char **argv)
{
    Tensor input, weights, biases, result;
    describe(input, TensorShape(size, size, channels));
    describe(weights, TensorShape(kernel, kernel, channels, filters));
    describe(biases, TensorShape(filters));
    describe(result, TensorShape(result_size, result_size, filters));

    NEConvolutionLayer convolution;
    convolution.configure(&input, &weights, &biases, &result, PadStrideInfo(1, 1, 0, 0));
    fill(input, 7, 11);
    fill(weights, 3, 5);
    fill(biases, 2, 7);
    result.allocator()->allocate();
    for (int rounds = argc > 1 ? std::atoi(argv[1]) : 1; rounds > 0; --rounds)
    {
        convolution.run();
    }

    for (unsigned i = 0; i < result_size * result_size * filters; ++i)
    {
        std::printf("%g\n", element(result, i));
    }
}

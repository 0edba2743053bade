#pragma once
namespace arm_compute
{
int add(int a, int b);
int conv2d(int a);
int softmax(int a);
int graph_size();
const char *kernel_source();
const char *version();
} // namespace arm_compute

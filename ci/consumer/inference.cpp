// Runs max(0, x) on CpuAcc alone, or on x86 on CpuRef, and fails unless the result is right.
#include <armnn/ArmNN.hpp>

#include <cstdio>
#include <vector>

int main()
{
    using namespace armnn;
#if defined(__arm__) || defined(__aarch64__)
    const Compute backend = Compute::CpuAcc;
#else
    const Compute backend = Compute::CpuRef;
#endif
    const TensorInfo info({1, 4}, DataType::Float32, 0.0f, 0, true);
    ActivationDescriptor relu;
    relu.m_Function = ActivationFunction::ReLu;

    INetworkPtr        network = INetwork::Create();
    IConnectableLayer *input   = network->AddInputLayer(0);
    IConnectableLayer *layer   = network->AddActivationLayer(relu);
    input->GetOutputSlot(0).Connect(layer->GetInputSlot(0));
    layer->GetOutputSlot(0).Connect(network->AddOutputLayer(0)->GetInputSlot(0));
    input->GetOutputSlot(0).SetTensorInfo(TensorInfo({1, 4}, DataType::Float32));
    layer->GetOutputSlot(0).SetTensorInfo(TensorInfo({1, 4}, DataType::Float32));

    IRuntimePtr runtime = IRuntime::Create(IRuntime::CreationOptions());
    NetworkId   id      = 0;
    runtime->LoadNetwork(id, Optimize(*network, {backend}, runtime->GetDeviceSpec()));

    const std::vector<float> x{-1.0f, 2.0f, -3.0f, 4.5f};
    std::vector<float>       y(x.size(), -1.0f);
    runtime->EnqueueWorkload(id, {{0, ConstTensor(info, x.data())}},
                             {{0, Tensor(runtime->GetOutputTensorInfo(id, 0), y.data())}});
    std::printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
    return y == std::vector<float>{0.0f, 2.0f, 0.0f, 4.5f} ? 0 : 1;
}

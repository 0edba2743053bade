#pragma once
#include <armnn/ArmNN.hpp>
#include <tensorflow/lite/version.h>

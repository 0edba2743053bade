#include "tensorflow/core/public/version.h"

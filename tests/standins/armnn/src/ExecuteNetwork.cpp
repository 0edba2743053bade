// ExecuteNetwork's flags and output for a model that adds two inputs. CpuAcc is a bit off. A word
// in the model makes GpuAcc lack a layer, be absent, or crash, or makes it abort at the end.
#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

int main(int count, char** words) {
  auto option = [&](std::string name, const char* otherwise = "") {
    char** found = std::find(words, words + count, name);
    return std::string(found == words + count ? otherwise : found[1]);
  };
  std::string model, backends = option("-c"), data = option("-d");
  std::ifstream(option("-m")) >> model;
  if (model == "1234TFL3partly" && backends == "GpuAcc") {
    std::cout << "Fatal: Failed to assign a backend to each layer\n";
    return 1;
  }
  if (model == "1234TFL3absent" && backends == "GpuAcc") {
    std::cout << "Fatal: None of the preferred backends [GpuAcc ] are supported.\n";
    return 1;
  }
  if (model == "1234TFL3crash" && backends == "GpuAcc") std::abort();
  std::cout << "Inputs in order:\na, b, [1,3], Float32\n"
            << "c, [3], QAsymmU8 Quantization Offset: 0 Quantization scale: 1\n"
            << "Outputs in order:\nsum:0, [1,3], Float32\n\n";
  for (int run = 1; run <= std::stoi(option("-I", "1")); ++run) {
    std::ifstream one(data.substr(0, data.find(','))), other(data.substr(data.find(',') + 1));
    std::ofstream out(option("-w"));
    out << "sum:0, Float32 : ";
    for (float a, c; one >> a && other >> c;) out << a + c + (backends == "CpuAcc") * a / 4 << " ";
    std::cout << "Info: Execution time: " << run * run << ".00 ms.\n";
  }
  if (model == "1234TFL3late") std::cout.flush(), std::abort();
}

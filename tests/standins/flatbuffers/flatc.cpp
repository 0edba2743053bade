#include <fstream>
#include <string>
int main(int count, char **arguments)
{
    const std::string path = arguments[count - 1], name = path.substr(path.rfind('/') + 1);
    std::ofstream(name.substr(0, name.find('.')) + "_generated.h") << std::ifstream(path).rdbuf();
}

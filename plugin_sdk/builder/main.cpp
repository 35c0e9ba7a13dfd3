// What forcelink_add_plugin() runs: SOURCE LIBRARY DEPFILE HOST_COMPILER [NVCC]

#include <fstream>
#include <iostream>

#include "builder/plugin_builder.hpp"

namespace {

/// A path as Make and Ninja read it in a depfile.
std::string escaped(const std::string& path) {
  std::string text;
  for (const char c : path) {
    if (c == ' ' || c == '#') text += '\\';
    if (c == '$') text += '$';
    text += c;
  }
  return text;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5 && argc != 6) {
    std::cerr << "usage: " << argv[0] << " SOURCE LIBRARY DEPFILE HOST_COMPILER [NVCC]\n";
    return 2;
  }
  try {
    const auto outcome = forcelink::builder::build(argv[1], argv[2], {argv[4], argc == 6 ? argv[5] : ""});
    std::cerr << outcome.warnings;
    std::ofstream depfile(argv[3]);
    depfile << escaped(argv[2]) << ':';
    for (const auto& source : outcome.sources) depfile << ' ' << escaped(source.string());
    return (depfile << '\n').flush() ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << argv[1] << ": " << error.what() << '\n';
    return 1;
  }
}

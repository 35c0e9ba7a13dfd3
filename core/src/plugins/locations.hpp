// Where the parts of an installation are. All is found from the library's own file, so a prefix can be moved.
#pragma once

#include <filesystem>
#include <vector>

namespace forcelink {

/// The `lib` folder of the installation's prefix.
std::filesystem::path library_folder();

/// The plugin folders that every simulation loads: that of the shipped plugins, then each of
/// $FORCELINK_PLUGIN_PATH.
std::vector<std::filesystem::path> standing_plugin_folders();

/// The path of the MPI module, which a build without MPI lacks.
std::filesystem::path mpi_module();

/// The folder of the manual and the examples, which a build tree lacks.
std::filesystem::path data_folder();

}  // namespace forcelink

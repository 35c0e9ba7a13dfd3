#include <forcelink/error.hpp>
#include <forcelink/plugins.hpp>

#include "engine/device.hpp"
#include "plugins/force_registry.hpp"

namespace forcelink {

DispatchTable list_dispatch_table(const Options& options) {
  Options by_table = options;
  by_table.dispatch = Dispatch::table;
  Device device(by_table);
  const ForceRegistry registry(options.plugin_folders);
  DispatchTable table{device.description(), {}, registry.loaded().failures()};

  // One plugin at a time: all together they might not fit in constant memory.
  std::map<std::filesystem::path, std::vector<ForcePointer>> by_file;
  for (const ForcePointer& force : registry.loaded().all()) by_file[force->info().file].push_back(force);
  std::vector<cuda::GatheredPointers> modules;  // kept, or each would take the addresses of the last
  for (const auto& [file, forces] : by_file) {
    try {
      const std::vector<std::uint64_t> addresses =
          modules.emplace_back(device.gather_pointers(forces)).addresses;
      for (std::size_t k = 0; k < forces.size(); ++k)
        table.entries.push_back({forces[k]->info().name, forces[k]->info().model, file, addresses[k]});
    } catch (const InputError& error) {
      table.failures.push_back({file, error.what()});
    }
  }
  return table;
}

}  // namespace forcelink

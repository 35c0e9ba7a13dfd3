#include "cpu/host_term.hpp"

#include <cstring>

#include <forcelink/error.hpp>

#include "plugins/plugin_call.hpp"

namespace forcelink {

HostTerm::Instance::Instance(const Potential& pattern, const Term& term)
    : potential(pattern), lifetime(term.code() != nullptr ? term.code()->lifetime : nullptr) {
  for (Potential::Block& block : potential.blocks) {
    const void* address = block.data.data();
    std::memcpy(&potential.bytes[block.pointer_offset], &address, sizeof address);
  }
  if (lifetime == nullptr) return;
  label = "the force " + term.force->title();
  const PluginCall call(label);
  if (lifetime(potential.bytes.data(), 1) != 0) {
    throw InputError("the constructor of " + term.force->title() + " threw an exception");
  }
}

HostTerm::Instance::~Instance() {
  if (lifetime == nullptr) return;
  const PluginCall call(label);
  lifetime(potential.bytes.data(), 0);
}

HostTerm::HostTerm(const Term& of_term) : term(of_term) { refresh(); }

void HostTerm::refresh() {
  instances_.clear();
  table_.clear();
  for (const auto& potential : term.potentials)
    instances_.push_back(std::make_unique<Instance>(*potential, term));
  for (const std::uint32_t index : term.potential_indices) {
    const std::vector<std::byte>& bytes = instances_[index]->potential.bytes;
    table_.insert(table_.end(), bytes.begin(), bytes.end());
  }
}

}  // namespace forcelink

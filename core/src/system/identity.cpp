#include "system/identity.hpp"

#include <bit>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "system/arrays.hpp"
#include "system/digest.hpp"

namespace forcelink {

void require_same_particles(const System& saved, const System& present) {
  const auto require = [](bool same, const char* what) {
    if (!same) throw InputError(fmt::format("the saved state is of another system: its {} differ", what));
  };
  require(saved.ids == present.ids, "particles");
  require(saved.types == present.types && saved.type_names == present.type_names, "types");
  require(saved.masses == present.masses && saved.charges == present.charges, "masses or charges");
  for_each_kind_of_group([&](auto groups) {
    require((saved.*groups).members == (present.*groups).members &&
                (saved.*groups).types == (present.*groups).types,
            "bonded groups");
  });
  require(saved.constraints.type_names == present.constraints.type_names, "constraints");
  require(saved.box.periodic == present.box.periodic && saved.box.dimensions == present.box.dimensions,
          "boundaries");
  require(saved.units == present.units, "units");
}

std::uint64_t identity_digest(const System& slice, const Communicator& ranks) {
  std::uint64_t of_particles = 0;  // a sum, so that slices add up
  for (std::size_t i = 0; i < slice.ids.size(); ++i) {
    Digest one;
    one.add(slice.ids[i], slice.types[i]);
    one.add(std::bit_cast<std::uint64_t>(slice.masses[i]),
            std::bit_cast<std::uint64_t>(slice.charges[i] + 0.0));
    of_particles += one.bits;
  }

  Digest all{ranks.sum(of_particles)};
  for (const std::string& name : slice.type_names)
    all.add_all(std::vector<unsigned char>(name.begin(), name.end()));
  for_each_kind_of_group([&](auto groups) {
    // Without constraints, the digest is that which checkpoints of 0.1.0 have.
    if (static_cast<const void*>(&(slice.*groups)) == &slice.constraints && slice.constraints.members.empty())
      return;
    for (const auto& members : (slice.*groups).members) all.add_all(members);
    all.add_all((slice.*groups).types);
  });
  for (const std::string& length : slice.constraints.type_names)
    all.add_all(std::vector<unsigned char>(length.begin(), length.end()));
  all.add_all(slice.box.periodic);
  all.add_all(std::array{slice.box.dimensions, int(slice.units)});
  return all.bits;
}

}  // namespace forcelink

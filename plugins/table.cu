// Energy and force from arrays, a LAMMPS table file or a CSV
#include <forcelink/plugin.hpp>

using forcelink::real;

// These are in a base class, since the functions of the potential have two of their names.
struct Columns {
  forcelink::Numbers r, energy, force;
};

struct Tabulated : Columns {
  forcelink::File file = {""};
  forcelink::Text keyword = "";  // which of a LAMMPS file's tables, if it has several
  forcelink::Table table;

  void prepare(forcelink::Setup& setup) {
    const bool has_file = *file.value != 0;
    if (r.size() + Columns::energy.size() + Columns::force.size() == 0) {
      setup.require(has_file, "it needs the parameter \"file\", or the arrays \"r\" and \"energy\"");
      setup.read(table, file, keyword);
    } else {
      setup.require(!has_file && *keyword.value == 0,
                    "it takes \"file\" and \"keyword\", or arrays, but not both");
      setup.fill(table, r, Columns::energy, Columns::force);
    }
    if (setup.cutoff == 0) return;  // a bond, which stops the run if it leaves the table
    setup.require(real(setup.cutoff) <= table.last_distance(), "the cutoff is past the end of the table");
    setup.require(real(setup.cutoff) > table.first_distance(), "the cutoff is before the start of the table");
  }

  __device__ real energy(real distance) const { return table.energy(distance); }
  __device__ real force(real distance) const { return table.force(distance); }
};

FORCELINK_PAIR_POTENTIAL(table, Tabulated, file, keyword, r, Columns::energy, Columns::force);

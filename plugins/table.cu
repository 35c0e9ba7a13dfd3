// Energy and force from a LAMMPS table file or a CSV
#include <forcelink/plugin.hpp>

using forcelink::real;

struct Tabulated {
  forcelink::File file;
  forcelink::Text keyword = "";  // which of a LAMMPS file's tables, if it has several
  forcelink::Table table;

  void prepare(forcelink::Setup& setup) {
    setup.read(table, file, keyword);
    if (setup.cutoff == 0) return;  // a bond, which stops the run if it leaves the table
    setup.require(real(setup.cutoff) <= table.last_distance(), "the cutoff is past the end of the table");
    setup.require(real(setup.cutoff) > table.first_distance(), "the cutoff is before the start of the table");
  }

  __device__ real energy(real r) const { return table.energy(r); }
  __device__ real force(real r) const { return table.force(r); }
};

FORCELINK_PAIR_POTENTIAL(table, Tabulated, file, keyword);

#pragma once

namespace forcelink {

/// As in LAMMPS.
enum class Units {
  lj,     ///< reduced, with Boltzmann's constant 1
  real,   ///< Å, fs, g/mol, kcal/mol, K, atm
  metal,  ///< Å, ps, g/mol, eV, K, bar
  si,     ///< m, s, kg, J, K, Pa
};

/// What joins the units of a system that is not coherent. Forces are in energy per length in all of them.
struct UnitFactors {
  double boltzmann = 1;  ///< energy per temperature
  double inertia = 1;    ///< energy per (mass times velocity squared)
  double pressure = 1;   ///< pressure per (energy per volume)
};

/// From the constants that define the SI, and the thermochemical calorie.
constexpr UnitFactors factors_of(Units units) {
  constexpr double boltzmann = 1.380649e-23, avogadro = 6.02214076e23, electron_volt = 1.602176634e-19;
  constexpr double kcal_per_mol = 4184 / avogadro, gram_per_mol = 1e-3 / avogadro;
  switch (units) {
    case Units::real:
      return {boltzmann / kcal_per_mol, gram_per_mol * 1e10 / kcal_per_mol, kcal_per_mol * 1e30 / 101325};
    case Units::metal:
      return {boltzmann / electron_volt, gram_per_mol * 1e4 / electron_volt, electron_volt * 1e30 / 1e5};
    case Units::si:
      return {boltzmann, 1, 1};
    default:
      return {};
  }
}

}  // namespace forcelink

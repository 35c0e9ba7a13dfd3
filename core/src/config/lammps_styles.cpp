#include "config/lammps_styles.hpp"

namespace forcelink {
namespace {

using Style = LammpsStyle;
using Role = Style::Role;

Formula energy(const char* text) { return {text, ""}; }

std::vector<Style> pair_styles() {
  const Style::Piece lj{"lj", "lj", {{"epsilon", "epsilon"}, {"sigma", "sigma"}}, Role::with_tail};
  const Style::Piece buckingham{
      "buckingham", "buckingham", {{"a", "A"}, {"rho", "rho"}, {"c", "C6"}}, Role::with_tail};
  const Style::Piece coulomb{"coulomb", "coulomb", {{"dielectric", "dielectric"}}, Role::coulomb, "rc_coul"};
  const Style::Piece ewald{"coulomb", "coulomb", {{"dielectric", "dielectric"}}, Role::long_range, "rc_coul"};
  const Style::Layouts two_cutoffs = {"rc,rc_coul", "rc rc_coul"};
  const auto style = [](std::string_view name, Style::Layouts arguments, Style::Layouts columns,
                        std::vector<Style::Piece> pieces, Mean mix = Mean::none,
                        std::string_view geometric = {}) {
    return Style{Style::pair, name, std::move(arguments), std::move(columns), std::move(pieces), {},
                 geometric,   mix};
  };
  return {
      style("lj/cut", {"rc"}, {"epsilon sigma", "epsilon sigma rc"}, {lj}, Mean::geometric, "epsilon"),
      style("lj/cut/coul/cut", two_cutoffs,
            {"epsilon sigma", "epsilon sigma rc,rc_coul", "epsilon sigma rc rc_coul"}, {lj, coulomb},
            Mean::geometric, "epsilon"),
      style("lj/cut/coul/long", two_cutoffs, {"epsilon sigma", "epsilon sigma rc"}, {lj, ewald},
            Mean::geometric, "epsilon"),
      style("lj/charmm/coul/long", {"inner rc,rc_coul", "inner rc rc_coul"},
            {"epsilon,epsilon14 sigma,sigma14", "epsilon sigma epsilon14 sigma14"},
            {{"lj", "lj_charmm", {{"epsilon", "epsilon"}, {"sigma", "sigma"}, {"inner", "inner"}}}, ewald},
            Mean::arithmetic, "epsilon epsilon14"),
      style("mie/cut", {"rc"}, {"epsilon sigma gammaR gammaA", "epsilon sigma gammaR gammaA rc"},
            {{"mie",
              "mie",
              {{"epsilon", "epsilon"}, {"sigma", "sigma"}, {"n", "gammaR"}, {"m", "gammaA"}},
              Role::with_tail}},
            Mean::geometric, "epsilon"),
      style("morse", {"rc"}, {"d0 alpha r0", "d0 alpha r0 rc"},
            {{"morse", "morse", {{"d0", "d0"}, {"alpha", "alpha"}, {"r0", "r0"}}}}),
      style("buck", {"rc"}, {"A rho C6", "A rho C6 rc"}, {buckingham}),
      style("buck/coul/long", two_cutoffs, {"A rho C6", "A rho C6 rc"}, {buckingham, ewald}),
      style("gauss", {"rc"}, {"A B", "A B rc"},
            {{"gaussian", "gaussian", {{"epsilon", "-A"}, {"sigma", "1/sqrt(2*B)"}}}}),
      style("soft", {"rc"}, {"A", "A rc"}, {{"soft", energy("A*(1 + cos(pi*r/cutoff))"), {{"A", "A"}}}},
            Mean::geometric, "A"),
      style("yukawa", {"kappa rc"}, {"A", "A rc"}, {{"yukawa", "yukawa", {{"a", "A"}, {"kappa", "kappa"}}}},
            Mean::geometric, "A"),
      style("coul/cut", {"rc_coul"}, {"", "rc_coul"}, {coulomb}, Mean::geometric),
      style("coul/debye", {"kappa rc"}, {"", "rc"},
            {{"debye", "debye", {{"prefactor", "C/dielectric"}, {"kappa", "kappa"}}, Role::coulomb}},
            Mean::geometric),
      style("coul/long", {"rc_coul"}, {""}, {ewald}, Mean::geometric),
      style("dpd", {"temperature rc seed"}, {"A gamma", "A gamma rc"},
            {{"dpd", "dpd", {{"a", "A"}, {"gamma", "gamma"}, {"temperature", "temperature"}}}}),
  };
}

std::vector<Style> bonded_styles() {
  const char* const radians = "degrees*pi/180";
  const Style::Piece bending{"angle", "harmonic_angle", {{"k", "2*K"}, {"theta0", radians}}};
  const std::pair is_angle{"degrees >= 0 && degrees <= 180", "the angle must be from 0 to 180 degrees"};
  const std::pair is_sign{"abs(d) == 1", "the sign d must be 1 or -1"};
  const std::pair is_whole{"n >= 0 && abs(sin(pi*n)) < 1e-9",
                           "the multiplicity n must be a whole number, and not negative"};
  const Style::Expressions signed_cosine = {{"k", "K"}, {"n", "n"}, {"phi0", "acos(d)"}};
  return {
      {.kind = Style::bond,
       .name = "harmonic",
       .columns = {"K r0"},
       .pieces = {{"bond", "spring", {{"k", "2*K"}, {"r0", "r0"}}}},
       .rest = "r0"},
      {.kind = Style::bond,
       .name = "morse",
       .columns = {"d0 alpha r0"},
       .pieces = {{"bond",
                   energy("d0*(1 - exp(-alpha*(r - r0)))^2"),
                   {{"d0", "d0"}, {"alpha", "alpha"}, {"r0", "r0"}}}},
       .rest = "r0"},
      {.kind = Style::bond,
       .name = "fene",
       .columns = {"K r0 epsilon sigma"},
       .pieces = {{"bond",
                   energy("-k*r0^2/2*log(1 - (r/r0)^2) + epsilon*max(0, 2*(sigma/r)^6 - 1)^2"),
                   {{"k", "K"}, {"r0", "r0"}, {"epsilon", "epsilon"}, {"sigma", "sigma"}}}},
       .conditions = {{"r0 > 0", "the longest length r0 must be positive"}}},

      {.kind = Style::angle,
       .name = "harmonic",
       .columns = {"K degrees"},
       .pieces = {bending},
       .conditions = {is_angle},
       .rest = radians},
      {.kind = Style::angle,
       .name = "charmm",
       .columns = {"K degrees K_ub r_ub"},
       .pieces = {bending, {"urey_bradley", "spring", {{"k", "2*K_ub"}, {"r0", "r_ub"}}, Role::on_ends}},
       .conditions = {is_angle},
       .rest = radians},
      {.kind = Style::angle,
       .name = "cosine",
       .columns = {"K"},
       .pieces = {{"angle", "cosine_angle", {{"k", "K"}}}}},
      {.kind = Style::angle,
       .name = "cosine/squared",
       .columns = {"K degrees"},
       .pieces = {{"angle", energy("k*(cos(theta) - cos(theta0))^2"), {{"k", "K"}, {"theta0", radians}}}},
       .rest = radians},

      {.kind = Style::dihedral,
       .name = "harmonic",
       .columns = {"K d n"},
       .pieces = {{"dihedral", "periodic_dihedral", signed_cosine}},
       .conditions = {is_sign, is_whole}},
      {.kind = Style::dihedral,
       .name = "charmm",
       .columns = {"K n degrees weight"},
       .pieces = {{"dihedral", "periodic_dihedral", {{"k", "K"}, {"n", "n"}, {"phi0", radians}}},
                  {.label = "pairs_14",
                   .force = energy("weight*(4*epsilon*(x^2 - x) + prefactor*qi*qj/r); x = (sigma/r)^6"),
                   .params = {{"weight", "weight"}, {"prefactor", "C/dielectric"}},
                   .role = Role::on_ends,
                   .pair_style = "lj/charmm/coul/long",
                   .pair_params = {{"epsilon", "epsilon14"}, {"sigma", "sigma14"}}}},
       .conditions = {is_whole,
                      {"abs(degrees) <= 360", "the phase must be from -360 to 360 degrees"},
                      {"weight >= 0 && weight <= 1", "the weight must be from 0 to 1"}}},
      {.kind = Style::dihedral,
       .name = "opls",
       .columns = {"K1 K2 K3 K4"},
       .pieces =
           {{"dihedral",
             energy(
                 "(k1*(1 + cos(phi)) + k2*(1 - cos(2*phi)) + k3*(1 + cos(3*phi)) + k4*(1 - cos(4*phi)))/2"),
             {{"k1", "K1"}, {"k2", "K2"}, {"k3", "K3"}, {"k4", "K4"}}}}},

      {.kind = Style::improper,
       .name = "harmonic",
       .columns = {"K degrees"},
       .pieces = {{"improper", energy("k*(abs(phi) - chi0)^2"), {{"k", "K"}, {"chi0", radians}}}}},
      {.kind = Style::improper,
       .name = "cvff",
       .columns = {"K d n"},
       .pieces = {{"improper", "periodic_dihedral", signed_cosine}},
       .conditions = {is_sign, is_whole}},
  };
}

}  // namespace

const std::vector<LammpsStyle>& lammps_styles() {
  static const std::vector<LammpsStyle> all = [] {
    std::vector<Style> styles = pair_styles();
    for (Style& style : bonded_styles()) styles.push_back(std::move(style));
    return styles;
  }();
  return all;
}

}  // namespace forcelink

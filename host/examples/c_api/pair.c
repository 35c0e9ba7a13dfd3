/* Drives two particles from C, and compares with closed forms. Usage: pair FOLDER, where power.cu is. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <forcelink/c_api.h>

static const char* const config =
    "{\"system\": {\"lattice\": \"sc\", \"cells\": [2, 1, 1], \"density\": 0.001},"
    " \"integrator\": {\"kind\": \"nve\", \"dt\": 0.001}}";

static const char* const power_law =
    "{\"source\": \"power.cu\", \"constants\": {\"POWER\": 4}, \"params\": {\"strength\": 3},"
    " \"between\": [\"all\", \"all\"], \"cutoff\": 4}";

static const char* const spring = "{\"energy_formula\": \"k*(r - 1)^2/2\", \"params\": {\"k\": 8}}";

static void require(int status) {
  if (status == FORCELINK_OK) return;
  fprintf(stderr, "%s\n", forcelink_last_error());
  exit(status);
}

/* The tolerance covers single precision, and Verlet's error at this time step. */
static void compare(const char* what, double found, double exact) {
  printf("%-10s %10.6f, exactly %10.6f\n", what, found, exact);
  if (!(fabs(found - exact) < 1e-4)) exit(EXIT_FAILURE);
}

int main(int argc, char** argv) {
  const double r = 1.25;
  double positions[6] = {5, 5, 5, 5 + r, 5, 5};
  double forces[6];
  double energy = 0;
  forcelink_handle simulation = NULL;

  require(forcelink_create_from_text(config, argc > 1 ? argv[1] : "", "", "", "", &simulation));
  require(forcelink_set_array(simulation, "positions", positions, 6));
  require(forcelink_add_interaction(simulation, power_law));
  fputs(forcelink_messages(simulation), stdout);

  require(forcelink_get_scalar(simulation, "potential_energy", &energy));
  require(forcelink_get_array(simulation, "forces", forces, 6));
  compare("energy", energy, 3 / pow(r, 4));
  compare("force", forces[3], 12 / pow(r, 5));

  /* The reduced mass is 1/2, so the angular frequency is sqrt(2 k) = 4. */
  require(forcelink_set_force(simulation, 0, spring));
  require(forcelink_simulate(simulation, 500));
  require(forcelink_get_array(simulation, "positions", positions, 6));
  compare("distance", positions[3] - positions[0], 1 + (r - 1) * cos(4 * 0.5));

  forcelink_destroy(simulation);
  return EXIT_SUCCESS;
}

/* forcelink for hosts that are not C++. docs/c_api.md is the guide to it.
 *
 * Each function that returns int returns a status. Strings are UTF-8. No pointer may be null, and none is
 * kept after the call. One thread at a time may use a handle.
 *
 * MATLAB's loadlibrary parses this file, so it has no structs, callbacks or macros in its declarations.
 */
#ifndef FORCELINK_C_API_H
#define FORCELINK_C_API_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It rises by one with each release that adds a function or a name. Nothing is ever taken away. */
#define FORCELINK_C_API_VERSION 2

/* The same numbers as the program's exit status. */
enum forcelink_status {
  FORCELINK_OK = 0,
  FORCELINK_FAILED = 1,   /* the simulation or the machine failed */
  FORCELINK_BAD_INPUT = 2 /* a bad argument, config or plugin; nothing has changed */
};

typedef void* forcelink_handle;
typedef void* forcelink_snapshot;

/* The FORCELINK_C_API_VERSION of the library that is loaded. */
int64_t forcelink_api_version(void);

/* The cause of this thread's latest failure, or "". The text lasts until its next one. */
const char* forcelink_last_error(void);

/* `device` is "cpu", "gpu" or "gpu:N", `precision` "mixed" or "double", and `dispatch` "fused" or "table".
 * For each, "" is the default. On failure, *handle is null. */
int forcelink_create_from_file(const char* file, const char* device, const char* precision,
                               const char* dispatch, forcelink_handle* handle);

/* Relative paths in `config` start from `folder`, or from the present working directory if that is "". */
int forcelink_create_from_text(const char* config, const char* folder, const char* device,
                               const char* precision, const char* dispatch, forcelink_handle* handle);

/* Like free(), this takes a null handle. */
void forcelink_destroy(forcelink_handle handle);

/* `entry` is the JSON of one element of a config's "interactions". Its paths start where the config's do.
 * A cutoff of 0, like no cutoff key, is the force's own. */
int forcelink_add_interaction(forcelink_handle handle, const char* entry);

/* Replaces the force and parameters of an interaction, counted from 0. Its sets, cutoff and ending stay as
 * they are, and `entry` has no key for them. */
int forcelink_set_force(forcelink_handle handle, int64_t interaction, const char* entry);

/* `params` is the JSON of some of an interaction's "params". Its force and its other parameters stay. */
int forcelink_set_params(forcelink_handle handle, int64_t interaction, const char* params);

/* Makes `steps` more steps with the present stage's settings, and writes no output. */
int forcelink_simulate(forcelink_handle handle, int64_t steps);

/* Runs to the end of the config's last stage, and writes its output. If the config's checkpoint exists, one
 * of the next two calls must come first. */
int forcelink_run(forcelink_handle handle);

/* Goes to the state in the config's checkpoint, so that forcelink_run continues that run. */
int forcelink_resume(forcelink_handle handle);

/* Lets forcelink_run start anew although the config's checkpoint exists, and replace the other files, which
 * it would otherwise move aside. */
int forcelink_allow_overwrite(forcelink_handle handle);

int forcelink_particle_count(forcelink_handle handle, int64_t* count);

/* `name` is a column of the log: step, time, temperature, kinetic_energy, potential_energy, total_energy,
 * pressure, volume or rotational_energy. */
int forcelink_get_scalar(forcelink_handle handle, const char* name, double* value);

/* `length` counts doubles, and must be exactly the array's. The N particles are in order of id.
 *
 *   positions, velocities, forces   3N   x, y, z of each particle in turn
 *   torques                         3N   likewise; 0 unless the particles turn
 *   images                          3N   likewise, for each edge
 *   ids, types, masses, charges     N    types count from 0
 *   box                             12   x, y, z of the origin, then of each edge
 *   virial                          6    xx, yy, zz, xy, xz, yz
 *   energies                        N    each particle's part of the potential energy
 *   virials                         6N   and of the virial
 */
int forcelink_get_array(forcelink_handle handle, const char* name, double* values, int64_t length);

/* `name` is "positions", "velocities", "images", "types", "masses", "charges" or "box". The particles keep
 * their fractions of a new box. */
int forcelink_set_array(forcelink_handle handle, const char* name, const double* values, int64_t length);

/* One number for each particle, so `length` is N. A vector is three attributes, such as "spin_x". */
int forcelink_get_attribute(forcelink_handle handle, const char* name, double* values, int64_t length);

/* Adds the attribute, or replaces it. "orientation" takes 4N numbers: w, x, y, z of each particle in turn;
 * "spin" and "inertia" take 3N. forcelink_get_attribute knows these three names too. */
int forcelink_set_attribute(forcelink_handle handle, const char* name, const double* values, int64_t length);

/* Adds `count` particles of a type, which may be a new one, and fills `ids` with their ids. `values` has a
 * row for each, and `columns` names its numbers, with spaces between. They are x, y and z, and any of
 * velocity_x, velocity_y, velocity_z, mass, charge, molecule and the attributes. */
int forcelink_add_particles(forcelink_handle handle, const char* type, const char* columns,
                            const double* values, int64_t count, int64_t* ids);

/* Their bonded groups go with them. */
int forcelink_remove_particles(forcelink_handle handle, const int64_t* ids, int64_t count);

/* `kind` is "bonds", "angles", "dihedrals" or "impropers". `ids` has the members of each of `count` groups
 * in turn. The type may be a new one. */
int forcelink_add_groups(forcelink_handle handle, const char* kind, const char* type, const int64_t* ids,
                         int64_t count);
int forcelink_remove_groups(forcelink_handle handle, const char* kind, const int64_t* ids, int64_t count);

/* A snapshot holds the particles, the groups, the box and the step, and no setting. It may be restored any
 * number of times, and outlives the handle. On failure, *snapshot is null. */
int forcelink_take_snapshot(forcelink_handle handle, forcelink_snapshot* snapshot);
int forcelink_restore(forcelink_handle handle, forcelink_snapshot snapshot);

/* Like free(), this takes a null one. */
void forcelink_free_snapshot(forcelink_snapshot snapshot);

/* The device that was chosen and every warning so far, a line each; null if the handle is. The text lasts
 * until the next call with this handle. */
const char* forcelink_messages(forcelink_handle handle);

#ifdef __cplusplus
}
#endif

#endif

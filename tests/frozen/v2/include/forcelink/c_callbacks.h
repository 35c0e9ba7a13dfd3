/* The part of the C API that takes callbacks, which MATLAB's loadlibrary cannot parse. */

#ifndef FORCELINK_C_CALLBACKS_H
#define FORCELINK_C_CALLBACKS_H

#include <forcelink/c_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Computes a force on all `count` particles, inside a step. The arrays are on the host, and are laid out as
 * for forcelink_get_array. The outputs start at 0; a force that leaves the virial so has no part in the
 * pressure. Any result but 0 stops the run at this step. It must not use the handle. */
typedef int forcelink_external_force(void* context, int64_t step, double time, int64_t count,
                                     const double* positions, const double* box, double* energy,
                                     double* forces, double* virial);

/* `context`, which may be null, is kept until the force is removed. `conserves_momentum` says that the forces
 * add up to 0. *number counts from 0. */
int forcelink_add_external_force(forcelink_handle handle, forcelink_external_force* force, void* context,
                                 int conserves_momentum, int64_t* number);

/* It may call the force a last time. Those after it move up. */
int forcelink_remove_external_force(forcelink_handle handle, int64_t number);

#ifdef __cplusplus
}
#endif

#endif

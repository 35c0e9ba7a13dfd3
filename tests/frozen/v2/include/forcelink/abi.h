/* The C interface between forcelink and a plugin. Authors use <forcelink/plugin.hpp> instead.
 *
 * A plugin exports one function, forcelink_plugin_entry, and imports nothing from forcelink or from CUDA. All
 * that it returns is its own and lasts until it is unloaded. Any thread may call any function here at any
 * time, and none throws.
 *
 * Within a version the interface grows by appending: members to structs, which state their size, and values
 * to enums. A new member that is zero asks for nothing new. The engine refuses a force that asks for what it
 * does not know, and loads the rest. */
#ifndef FORCELINK_ABI_H
#define FORCELINK_ABI_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#ifdef __CUDACC_RTC__
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#else
#include <stdint.h>
#endif

#define FORCELINK_ABI_VERSION 1

/* A law is a force together with values for its parameters: `law_size` bytes that forcelink_force.prepare
 * fills on the host and that the engine copies to wherever the force runs. The only pointers in it are those
 * that forcelink_setup.allocate set.
 *
 * A law turns numbered inputs into numbered outputs, all of the force's precision. An input that is marked
 * with a name is there only if the force lists that name in its `needs`. After the numbered ones of its kind
 * come those that its forcelink_routine lists. */

enum forcelink_kind {
  FORCELINK_KIND_PAIR = 1, /* on particle i from particle j; it is called from both sides */
  /* On one particle; always in double precision, since positions can be far from 0. */
  FORCELINK_KIND_FIELD = 2,
  FORCELINK_KIND_BOND = 3, /* a pair force that serves only bonds, and so has no cutoff */
  /* These two are called as pair forces are, with the slots that forcelink_angle_slot names. Of the other
   * inputs, they can need only "time". */
  FORCELINK_KIND_ANGLE = 4,
  FORCELINK_KIND_DIHEDRAL = 5
};

enum forcelink_pair_input {
  FORCELINK_PAIR_R_SQUARED = 0,
  FORCELINK_PAIR_SEPARATION = 1, /* "separation" or "relative_velocity": x, y, z of i, less those of j */
  FORCELINK_PAIR_VELOCITY = 4,   /* "relative_velocity": likewise */
  FORCELINK_PAIR_CHARGE_I = 7,   /* "charge" */
  FORCELINK_PAIR_CHARGE_J = 8,   /* "charge" */
  FORCELINK_PAIR_NOISE = 9,      /* "noise": mean 0, variance 1, the same from either side */
  FORCELINK_PAIR_TIME = 10,      /* "time" */
  FORCELINK_PAIR_INPUTS = 11
};

enum forcelink_pair_output {
  FORCELINK_PAIR_ENERGY = 0,
  FORCELINK_PAIR_FORCE_OVER_R = 1, /* positive repels */
  FORCELINK_PAIR_OUTPUTS = 2
};

enum forcelink_angle_slot {
  /* In radians: from 0 to pi for an angle; from -pi to pi for a dihedral, with the IUPAC sign. */
  FORCELINK_ANGLE = FORCELINK_PAIR_R_SQUARED,
  FORCELINK_ANGLE_TORQUE = FORCELINK_PAIR_FORCE_OVER_R /* -dU/d(angle) */
};

enum forcelink_field_input {
  FORCELINK_FIELD_POSITION = 0, /* x, y, z, inside the box */
  FORCELINK_FIELD_VELOCITY = 3, /* "velocity": x, y, z */
  FORCELINK_FIELD_MASS = 6,     /* "mass" */
  FORCELINK_FIELD_CHARGE = 7,   /* "charge" */
  FORCELINK_FIELD_TIME = 8,     /* "time" */
  FORCELINK_FIELD_INPUTS = 9
};

enum forcelink_field_output {
  FORCELINK_FIELD_ENERGY = 0,
  FORCELINK_FIELD_FORCE = 1, /* x, y, z */
  FORCELINK_FIELD_OUTPUTS = 4
};

/* A force has up to four routines. Before any force is found, each force that has them makes its sum and
 * then its update, in the order of the interactions; and then those that have one see each neighbourhood.
 * Angles and dihedrals have only the first, with no slots. */
enum forcelink_stage {
  FORCELINK_STAGE_FORCE = 0,
  FORCELINK_STAGE_SUM = 1,    /* for each pair; its listed outputs are added up for i */
  FORCELINK_STAGE_UPDATE = 2, /* for each particle; of the numbered slots it has only "time" and the energy */
  FORCELINK_STAGE_NEIGHBORHOOD = 3, /* of a pair force, for each particle; see forcelink_neighbor_input */
  FORCELINK_STAGES = 4
};

/* A neighbourhood's inputs are rows: one for the particle itself, and one for each neighbour within the
 * cutoff. A row has these numbers, and then the listed inputs. The law gives the particle's energy, and adds
 * its derivatives by the offsets to three outputs for each neighbour, which start at 0. The force must not
 * need "time".
 *
 * On a GPU, `r_squared` is the number of neighbours, and `inputs` and `outputs` are the rows and the
 * derivatives. On the CPU, a batch is one neighbourhood: `count` is the number of neighbours, inputs[0] the
 * rows, outputs[0] the energy, and outputs[1] the derivatives. */
enum forcelink_neighbor_input {
  FORCELINK_NEIGHBOR_OFFSET = 0, /* x, y, z of j, less those of i */
  FORCELINK_NEIGHBOR_DISTANCE = 3,
  FORCELINK_NEIGHBOR_INPUTS = 4
};

/* Slots with no name are counted within their role: x, y and z, or the numbers of a history. */
enum forcelink_role {
  FORCELINK_OF_I =
      1, /* in: the attribute `name`, or mass, charge, type, id, molecule or velocity_x, _y, _z */
  FORCELINK_OF_J = 2,    /* in: the same of the other particle */
  FORCELINK_NORMAL = 3,  /* in: a standard normal number, new for each particle, step and interaction */
  FORCELINK_HISTORY = 4, /* in and out: kept for i while j stays within the cutoff, and 0 at first */
  FORCELINK_FORCE = 5,   /* out, of a pair: the force on i, in place of the force over r */
  FORCELINK_TORQUE = 6,  /* out: on i */
  FORCELINK_VALUE = 7,   /* out, of a sum or an update: the attribute `name` of i */
  FORCELINK_RATE = 8,    /* out, likewise: how fast it changes */
  /* In, of a field: x, y and z of each of the box's three edges, and then 1 for each that is periodic, else
   * 0. Only the direction of an edge that is not periodic has meaning. */
  FORCELINK_EDGES = 9,
  FORCELINK_IMAGE_SHIFT = 10 /* in, of a field: x, y and z of the unwrapped position, less the wrapped one */
};

typedef struct forcelink_slot {
  uint32_t size;
  uint32_t role;
  const char* name;
} forcelink_slot;

typedef struct forcelink_routine {
  uint32_t size;
  uint32_t stage;
  const forcelink_slot* const* inputs;  /* ends with null */
  const forcelink_slot* const* outputs; /* ends with null */
} forcelink_routine;

/* On a GPU, a law is called for one pair or particle. The distance and the result of a pair travel by value,
 * so that they stay in registers when the call is not inlined; its inputs[0] and its numbered outputs
 * are not used. */

typedef struct forcelink_pair_result_f32 {
  float energy, force_over_r;
} forcelink_pair_result_f32;

typedef struct forcelink_pair_result_f64 {
  double energy, force_over_r;
} forcelink_pair_result_f64;

typedef forcelink_pair_result_f32 forcelink_device_pair_f32(const void* law, float r_squared,
                                                            const float* inputs, float* outputs,
                                                            int32_t stage);
typedef forcelink_pair_result_f64 forcelink_device_pair_f64(const void* law, double r_squared,
                                                            const double* inputs, double* outputs,
                                                            int32_t stage);
typedef void forcelink_device_field_f64(const void* law, const double* inputs, double* outputs,
                                        int32_t stage);

/* On the CPU, a law is called for a batch, with one array for each input and output. */

#define FORCELINK_BATCH_MULTIPLE 16

typedef struct forcelink_batch {
  uint32_t size;
  uint32_t count;            /* a multiple of FORCELINK_BATCH_MULTIPLE; the padding holds valid inputs */
  const void* laws;          /* an array of laws */
  const int32_t* law_index;  /* which law each element uses, or null if all use the first */
  const void* const* inputs; /* no array overlaps an output */
  void* const* outputs;      /* the energy's array is null when it is not wanted */
  uint32_t stage;
} forcelink_batch;

typedef void forcelink_batch_function(const forcelink_batch* batch);

enum forcelink_instruction_set {
  FORCELINK_CPU_BASELINE = 0,
  FORCELINK_CPU_AVX2 = 1,   /* with FMA */
  FORCELINK_CPU_AVX512 = 2, /* F, DQ, BW and VL */
  FORCELINK_CPU_INSTRUCTION_SETS = 3
};

enum forcelink_parameter_type {
  FORCELINK_NUMBER = 0,
  FORCELINK_ARRAY = 1,
  FORCELINK_TEXT = 2,
  FORCELINK_FILE = 3 /* text that the engine turns into a path that can be opened */
};

typedef struct forcelink_parameter {
  uint32_t size;
  uint32_t type;
  const char* name;
  uint32_t required;
  double default_value; /* of a number, for listings */
} forcelink_parameter;

typedef struct forcelink_value {
  uint32_t size;
  uint32_t count; /* 1 for a number */
  const double* numbers;
  const char* text;
} forcelink_value;

typedef struct forcelink_table_rows {
  uint32_t size;
  uint32_t count; /* at least 2, with r increasing */
  const double *r, *energy, *force;
} forcelink_table_rows;

/* The words of a text file, in order. Blanks separate them, and `#` starts a comment. */
typedef struct forcelink_words {
  uint32_t size;
  uint32_t count;
  const char* const* texts;
  const uint32_t* lines;          /* counted from 1 */
  const unsigned char* is_number; /* "inf" and "nan" are numbers */
  const double* numbers;          /* NaN for a word that is no number */
  const char* units;              /* of LAMMPS's tag "UNITS:" on the first line, or "". They are the run's. */
} forcelink_words;

typedef struct forcelink_type {
  uint32_t size;
  uint32_t is_met; /* whether the law will meet a particle of this type */
  const char* name;
  const char* element; /* the symbol that the system gives for the type beside its name, or "" */
} forcelink_type;

/* How a pair force goes on past its cutoff, for a sum over all periodic images. There, a pair's energy is
 * the product of two weights and a function of r. An inverse length, alpha, splits that function in two. */
typedef struct forcelink_long_range {
  uint32_t size;
  /* A particle's weight is `factor`, of the law between two like it, times any `attribute`. */
  const char* attribute;
  double factor;
  /* The part that falls off fast. */
  double (*short_range)(const void* law, double r, double alpha);
  /* The Fourier transform of the rest, in three dimensions. It may be infinite at k = 0, and must be
   * negligible past k = 14 alpha. */
  double (*spectrum)(const void* law, double k, double alpha);
} forcelink_long_range;

/* What forcelink_force.prepare is given. All that it points to lasts until prepare returns. */
typedef struct forcelink_setup {
  uint32_t size;
  uint32_t message_capacity;
  char* message;                        /* where to say why the values are refused */
  const forcelink_value* const* values; /* one for each parameter; null for one that was not given */
  double cutoff;                        /* 0 unless the interaction gives one for all its pairs */
  double dt;                            /* 0 if there is no integrator */
  /* Gives the law zeroed memory, and stores its address in `pointer`, a member of the law. Each device gets a
   * copy of it as prepare leaves it, with that member set to match. Returns null and a message if it fails.
   */
  void* (*allocate)(const struct forcelink_setup* setup, void* pointer, uint64_t bytes);
  /* Reads a LAMMPS table or a CSV. `keyword` may be empty. Returns null and a message if it fails. */
  const forcelink_table_rows* (*read_table)(const struct forcelink_setup* setup, const char* file,
                                            const char* keyword);
  /* Reads the next number of a text file, or passes the rest of a line if `number` is null. Returns 1 and a
   * message if it fails. */
  int32_t (*read_number)(const struct forcelink_setup* setup, const char* file, double* number);
  /* Reads the next word of the line that read_number has started, or "" at its end. Returns null and a
   * message if it fails. */
  const char* (*read_word)(const struct forcelink_setup* setup, const char* file);
  /* The type of that name, or -1 if there is none below `type_count`. */
  int32_t (*find_type)(const struct forcelink_setup* setup, const char* name);
  /* Declares the cutoff: `value`, which may be infinite, or `value` times a pair's mean of `attribute`. */
  void (*set_cutoff)(const struct forcelink_setup* setup, double value, const char* attribute);
  uint32_t type_count; /* "type" is below this for the particles that the law will meet */
  int32_t dimensions;  /* of the box: 2 or 3 */
  double boltzmann;    /* energy per temperature, in the run's units */
  double inertia;      /* energy per (mass times velocity squared) */

  /* forcelink 0.1.0 has none of the members below: check `size` before using one. */
  const char* units; /* "lj", "real", "metal" or "si"; or "" if the config leaves them out, which means lj */
  /* Any type of the system, counted from 0. Returns null past the last. */
  const forcelink_type* (*describe_type)(const struct forcelink_setup* setup, uint32_t type);
  /* Reads a whole text file. Returns null and a message if it fails. */
  const forcelink_words* (*read_words)(const struct forcelink_setup* setup, const char* file);
  /* Has the engine print a warning before the first step. The text follows the force's name. */
  void (*warn)(const struct forcelink_setup* setup, const char* text);
  /* Has the engine warn with `text` if an attribute that the law writes leaves the range during a run. */
  void (*expect_range)(const struct forcelink_setup* setup, const char* attribute, double low, double high,
                       const char* text);
  /* As read_table, but it also takes a CSV with no column of forces. The result's `force` is then null. */
  const forcelink_table_rows* (*read_energy_table)(const struct forcelink_setup* setup, const char* file,
                                                   const char* keyword);
  /* Declares that a pair's energy and force are 0 if either particle has 0 for `attribute`, which may be
   * "charge"; or for every pair, if `attribute` is null. */
  void (*declare_zero)(const struct forcelink_setup* setup, const char* attribute);
  /* Declares that the law can be summed over all periodic images. */
  void (*declare_long_range)(const struct forcelink_setup* setup, const forcelink_long_range* parts);
} forcelink_setup;

/* Constructs (`begin` is 1) or destroys an object in the memory that a law was allocated. It is called once
 * for each on every device that uses the law, the host included. Returns 0 if it succeeds. */
typedef int32_t forcelink_lifetime_function(const void* law, int32_t begin);

enum forcelink_flag {
  FORCELINK_HAS_ENERGY = 1,      /* without it, the energy is 0 */
  FORCELINK_USES_FLOAT = 2,      /* the author wrote `float`, so the result is single precision in any case */
  FORCELINK_NOT_RECIPROCAL = 4,  /* the force on j need not be minus that on i */
  FORCELINK_HOLDS_SUMS_FIXED = 8 /* it has a sum, and a force that is derived at fixed attributes */
};

/* Relocatable device code: a fatbin of LTO-IR and PTX, or one of the two. Its symbols are unique to the
 * plugin. */
typedef struct forcelink_image {
  uint32_t size;
  uint32_t toolkit_version; /* 1000 * major + 10 * minor */
  const void* bytes;
  uint64_t byte_count;
} forcelink_image;

/* One force at one precision. Any but a field is listed twice under its name. */
typedef struct forcelink_force {
  uint32_t size;
  uint32_t kind;
  uint32_t precision; /* 32 or 64 */
  uint32_t flags;
  const char* name;
  const char* const* needs;                     /* ends with null */
  const forcelink_parameter* const* parameters; /* ends with null */
  uint32_t law_size;
  uint32_t law_alignment;
  int32_t (*prepare)(const forcelink_setup* setup, void* law); /* 0 if the values are good */
  forcelink_batch_function* const* cpu; /* by instruction set; ends with null, after the baseline at least */
  const forcelink_image* image;         /* null if the plugin was built without nvcc */
  const char* device_function;          /* its extern "C" name in the image */
  const char* device_pointer;           /* the name of a __device__ variable that points to that function */
  const char* model;           /* if not null, this is one of the family `name`, which is listed in order */
  void (*host_function)(void); /* the author's own function, by which a driver names it, or null */
  forcelink_lifetime_function* lifetime; /* null if the law has no object */
  const char* device_lifetime;           /* the extern "C" name of the same in the image */
  const forcelink_routine* const*
      routines; /* ends with null; if it is null, there is a force with no slots */
} forcelink_force;

typedef struct forcelink_plugin {
  uint32_t abi_version;
  uint32_t size;
  const forcelink_force* const* forces; /* ends with null */
} forcelink_plugin;

#define FORCELINK_ENTRY_NAME "forcelink_plugin_entry"
typedef const forcelink_plugin* forcelink_entry_function(void);
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif

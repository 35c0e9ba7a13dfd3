/* A MEX gateway to the C API, for GNU Octave, which has no loadlibrary.
 *
 *   h = forcelink('create_from_file', file, device, precision, dispatch)
 *   h = forcelink('create_from_text', config, folder, device, precision, dispatch)
 *   forcelink('add_interaction', h, entry)      forcelink('set_force', h, interaction, entry)
 *   forcelink('simulate', h, steps)             forcelink('run', h)
 *   forcelink('resume', h)                      forcelink('allow_overwrite', h)
 *   n = forcelink('particle_count', h)          x = forcelink('get_scalar', h, name)
 *   a = forcelink('get_array', h, name, rows, columns)
 *   forcelink('set_array', h, name, a)          text = forcelink('messages', h)
 *   forcelink('destroy', h)
 *
 * Device, precision and dispatch may be left out. A failure is raised as an error.
 */
#include <string.h>

#include <mex.h>

#include <forcelink/c_api.h>

/* A script holds a place in this table and never a pointer, so a stale handle is an error and not a crash. */
enum { max_handles = 256 };
static forcelink_handle handles[max_handles];

typedef struct {
  int count;
  const mxArray** values;
} Arguments;

static void require(int status) {
  if (status == FORCELINK_OK) return;
  mexErrMsgIdAndTxt(status == FORCELINK_BAD_INPUT ? "forcelink:bad_input" : "forcelink:failed", "%s",
                    forcelink_last_error());
}

static void expect(int condition, int index, const char* what) {
  if (!condition) mexErrMsgIdAndTxt("forcelink:bad_input", "argument %d must be %s", index + 1, what);
}

/* The host frees the copy when the call ends. */
static const char* text(Arguments in, int index) {
  expect(index < in.count && mxIsChar(in.values[index]), index, "text");
  return mxArrayToString(in.values[index]);
}

static const char* option(Arguments in, int index) { return index < in.count ? text(in, index) : ""; }

static const mxArray* matrix(Arguments in, int index) {
  expect(index < in.count && mxIsDouble(in.values[index]) && !mxIsComplex(in.values[index]) &&
             !mxIsSparse(in.values[index]),
         index, "real, full and of class double");
  return in.values[index];
}

static int64_t whole(Arguments in, int index) {
  const double value = mxGetNumberOfElements(matrix(in, index)) == 1 ? mxGetScalar(in.values[index]) : -1;
  expect(value >= 0 && value < 0x1p53 && value == (double)(int64_t)value, index, "a whole number");
  return (int64_t)value;
}

static void destroy_all(void) {
  for (int slot = 0; slot < max_handles; ++slot) {
    forcelink_destroy(handles[slot]);
    handles[slot] = NULL;
  }
}

static mxArray* create(Arguments in, int from_file) {
  int slot = 0;
  while (slot < max_handles && handles[slot] != NULL) ++slot;
  if (slot == max_handles) mexErrMsgIdAndTxt("forcelink:failed", "too many simulations; destroy one");
  require(from_file ? forcelink_create_from_file(text(in, 1), option(in, 2), option(in, 3), option(in, 4),
                                                 &handles[slot])
                    : forcelink_create_from_text(text(in, 1), text(in, 2), option(in, 3), option(in, 4),
                                                 option(in, 5), &handles[slot]));
  return mxCreateDoubleScalar(slot);
}

/* Returns the command's result, or null if it has none. */
static mxArray* call(const char* command, Arguments in) {
  if (strcmp(command, "create_from_file") == 0) return create(in, 1);
  if (strcmp(command, "create_from_text") == 0) return create(in, 0);

  const int64_t slot = whole(in, 1);
  expect(slot < max_handles && handles[slot] != NULL, 1, "a handle that has not been destroyed");
  forcelink_handle handle = handles[slot];
  mxArray* result = NULL;
  if (strcmp(command, "add_interaction") == 0) {
    require(forcelink_add_interaction(handle, text(in, 2)));
  } else if (strcmp(command, "set_force") == 0) {
    require(forcelink_set_force(handle, whole(in, 2), text(in, 3)));
  } else if (strcmp(command, "simulate") == 0) {
    require(forcelink_simulate(handle, whole(in, 2)));
  } else if (strcmp(command, "run") == 0) {
    require(forcelink_run(handle));
  } else if (strcmp(command, "resume") == 0) {
    require(forcelink_resume(handle));
  } else if (strcmp(command, "allow_overwrite") == 0) {
    require(forcelink_allow_overwrite(handle));
  } else if (strcmp(command, "particle_count") == 0) {
    int64_t count = 0;
    require(forcelink_particle_count(handle, &count));
    result = mxCreateDoubleScalar((double)count);
  } else if (strcmp(command, "get_scalar") == 0) {
    result = mxCreateDoubleScalar(0);
    require(forcelink_get_scalar(handle, text(in, 2), mxGetPr(result)));
  } else if (strcmp(command, "get_array") == 0) {
    result = mxCreateDoubleMatrix((mwSize)whole(in, 3), (mwSize)whole(in, 4), mxREAL);
    require(
        forcelink_get_array(handle, text(in, 2), mxGetPr(result), (int64_t)mxGetNumberOfElements(result)));
  } else if (strcmp(command, "set_array") == 0) {
    const mxArray* const values = matrix(in, 3);
    expect(mxGetM(values) == 3, 3, "3 by N, with a column for each particle");
    require(
        forcelink_set_array(handle, text(in, 2), mxGetPr(values), (int64_t)mxGetNumberOfElements(values)));
  } else if (strcmp(command, "messages") == 0) {
    result = mxCreateString(forcelink_messages(handle));
  } else if (strcmp(command, "destroy") == 0) {
    forcelink_destroy(handle);
    handles[slot] = NULL;
  } else {
    mexErrMsgIdAndTxt("forcelink:bad_input", "unknown command \"%s\"", command);
  }
  return result;
}

void mexFunction(int output_count, mxArray* outputs[], int input_count, const mxArray* inputs[]) {
  (void)output_count; /* there is always room for one */
  if (!mexIsLocked()) {
    mexLock(); /* `clear` must not unload the library under its threads */
    mexAtExit(destroy_all);
  }
  const Arguments in = {input_count, inputs};
  mxArray* const result = call(text(in, 0), in);
  if (result != NULL) outputs[0] = result;
}

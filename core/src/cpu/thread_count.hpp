#pragma once

namespace forcelink {

class Communicator;

inline constexpr int max_threads = 1024;

/// Works out this rank's share of the cores that it may run on. All ranks call it together, once.
void share_cores(const Communicator& ranks);

/// $OMP_NUM_THREADS, or else this rank's share of the cores that its job has on this machine.
int default_thread_count(int local_ranks);

}  // namespace forcelink

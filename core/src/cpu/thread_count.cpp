#include "cpu/thread_count.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "os/os.hpp"
#include "parallel/communicator.hpp"
#include "parallel/environment.hpp"

namespace forcelink {
namespace {

namespace fs = std::filesystem;

constexpr double unlimited = std::numeric_limits<double>::infinity();

/// Like the affinity that it comes from, it belongs to the whole rank.
double share_of_cores = 1;

/// In cores. Version 2 of cgroups has "QUOTA PERIOD" or "max PERIOD" in one file. Version 1 has a file for
/// each, and -1 for no quota.
double quota_of_group(const fs::path& group) {
  double quota = 0, period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : unlimited;
}

/// The least quota of this rank's cgroup and of those above it, as a container or systemd sets them.
double cgroup_quota() {
  double least = unlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos) continue;
    fs::path group = fs::path("/sys/fs/cgroup") / controllers;
    least = std::min(least, quota_of_group(group));
    for (const fs::path& name : fs::path(path).relative_path())
      least = std::min(least, quota_of_group(group /= name));
  }
  return least;
}

double limit_in(const char* variable) {
  const std::optional<int> count = count_in_environment(variable);
  return count ? *count : unlimited;
}

}  // namespace

// mpirun may have bound each rank to a core, to a whole socket, or to all that the job has.
void share_cores(const Communicator& ranks) {
  const std::vector<int> mine = os::allowed_cores();
  std::vector<std::uint8_t> is_allowed(ranks.max(mine.back()) + 1);
  for (const int core : mine) is_allowed[core] = 1;
  const std::vector<std::uint8_t> masks = ranks.from_all(is_allowed);
  const auto hosts = ranks.from_all(std::vector<std::size_t>{std::hash<std::string>()(os::host_name())});
  share_of_cores = 0;
  for (const int core : mine) {
    int users = 0;
    for (std::size_t other = 0; other < hosts.size(); ++other)
      users += hosts[other] == hosts[ranks.index()] ? masks[other * is_allowed.size() + core] : 0;
    share_of_cores += 1.0 / std::min(users, ranks.position().local_count);  // hosts can share a name
  }
}

int default_thread_count(int local_ranks) {
  if (const std::optional<int> asked = count_in_environment("OMP_NUM_THREADS"))
    return std::min(*asked, max_threads);
  const double of_affinity =
      local_ranks > 1 ? share_of_cores : static_cast<double>(os::allowed_cores().size());
  const double of_job = std::min(std::ceil(cgroup_quota()), limit_in("SLURM_CPUS_ON_NODE"));
  const double cores = std::min({of_affinity, of_job / local_ranks, limit_in("SLURM_CPUS_PER_TASK")});
  constexpr double rounding = 1e-6;  // of a sum of shares
  return std::clamp(static_cast<int>(cores + rounding), 1, max_threads);
}

}  // namespace forcelink

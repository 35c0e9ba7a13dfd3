#include "parallel/launcher.hpp"

#include <cstdlib>
#include <optional>

#include <fmt/format.h>
#include <boost/dll/shared_library.hpp>
#include <forcelink/error.hpp>

#include "parallel/environment.hpp"
#include "text/letter_case.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

constexpr const char* to_run_alone = "Set FORCELINK_MPI=0 if each is to run on its own";

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

/// What $FORCELINK_MPI says, if anything.
std::optional<bool> mpi_setting() {
  const char* const text = std::getenv("FORCELINK_MPI");
  if (text == nullptr || *text == '\0') return std::nullopt;
  const std::string word = lower_case(text);
  if (word == "1" || word == "true" || word == "yes" || word == "on") return true;
  if (word == "0" || word == "false" || word == "no" || word == "off") return false;
  throw InputError(fmt::format("FORCELINK_MPI is {}; set it to 1 or 0, or leave it unset", quote(text)));
}

/// Slurm sets SLURM_NTASKS for a batch script and for salloc's shell too, though each is one rank. Only
/// srun starts a job step, and the ids of the steps that Slurm itself adds are just below 2^32.
bool is_slurm_job_outside_srun() {
  const char* const step = std::getenv("SLURM_STEP_ID");
  const bool is_in_step = step != nullptr && std::strtoull(step, nullptr, 10) < 0xfffffff0;
  return is_set("SLURM_JOB_ID") && !is_in_step && !count_in_environment("SLURM_PROCID");
}

/// How many ranks the launcher says that it has started.
struct Launch {
  int count = 1;
  const char* variable = "";  ///< the environment variable that gives the count
  bool offers_mpi = false;
};

Launch find_launch() {
  for (const char* const variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const auto count = count_in_environment(variable)) return {*count, variable, *count > 1};
  }
  const bool has_pmix = is_set("PMIX_RANK");
  const char* const variable = is_set("SLURM_STEP_NUM_TASKS") ? "SLURM_STEP_NUM_TASKS" : "SLURM_NTASKS";
  if (!is_set("SLURM_STEP_NUM_TASKS") && is_slurm_job_outside_srun()) return {.offers_mpi = has_pmix};
  return {count_in_environment(variable).value_or(1), variable, has_pmix};
}

[[noreturn]] void refuse_copies(const Launch& launch, std::string_view cause) {
  throw InputError(fmt::format(
      "{} is {}, but {}, so each process would run the whole job. Start them with the mpirun of the MPI that "
      "forcelink was built with, or with srun --mpi=pmix. {}",
      launch.variable, launch.count, cause, to_run_alone));
}

/// Open MPI's own plugins look for its symbols among the global ones, and it cannot be unloaded.
const boost::dll::shared_library& loaded(const std::filesystem::path& module) {
  using namespace boost::dll::load_mode;
  static const auto* const library = new boost::dll::shared_library(module, rtld_now | rtld_global);
  return *library;
}

}  // namespace

std::string why_no_mpi(const std::filesystem::path& module) try {
  if (!std::filesystem::exists(module)) return "this forcelink has no module for MPI";
  loaded(module);
  return {};
} catch (const std::system_error& error) {
  return fmt::format("{} cannot be loaded ({})", module.string(), error.what());
}

std::unique_ptr<Transport> join_ranks(const std::filesystem::path& module) {
  const std::optional<bool> setting = mpi_setting();
  if (setting == false) return nullptr;
  const Launch launch = find_launch();
  if (!setting && !launch.offers_mpi) {
    if (launch.count > 1) refuse_copies(launch, "the processes were not started through MPI");
    return nullptr;
  }
  if (const std::string obstacle = why_no_mpi(module); !obstacle.empty())
    throw Error(fmt::format("this is one of several MPI ranks, but {}. {}", obstacle, to_run_alone));
  std::unique_ptr<Transport> transport(loaded(module).get<JoinRanks>(join_ranks_name)());
  if (transport->position().count == 1 && launch.count > 1) {
    transport->finish();
    refuse_copies(launch, "MPI finds only this process");
  }
  return transport;
}

}  // namespace forcelink

// The whole C++ API. It needs neither nvcc nor CUDA's headers.
#pragma once

#include <forcelink/analysis.hpp>
#include <forcelink/check.hpp>
#include <forcelink/driving.hpp>
#include <forcelink/error.hpp>
#include <forcelink/files.hpp>
#include <forcelink/forces.hpp>
#include <forcelink/installation.hpp>
#include <forcelink/job.hpp>
#include <forcelink/molecules.hpp>
#include <forcelink/options.hpp>
#include <forcelink/plugins.hpp>
#include <forcelink/ranks.hpp>
#include <forcelink/running_plugin.hpp>
#include <forcelink/simulation.hpp>
#include <forcelink/start.hpp>
#include <forcelink/system.hpp>

#pragma once

#include "gridcube/network/job.hpp"
#include "gridcube/runtime/sweep.hpp"

// Why a run of `bench` or `replay` takes as long as it does.
namespace gridcube::network {

inline constexpr Parameter no_diagnosis_parameter{
    "no-diagnosis", "", "", "Skip the efficiencies, the calls and the critical path",
    Parameter::Form::flag};
inline constexpr Parameter what_if_parameter{"what-if", "", "",
                                             "Add the times with twice the bandwidth, half the "
                                             "latency, perfect balance or another placement",
                                             Parameter::Form::flag};
inline constexpr Parameter timeline_parameter{
    "timeline", "", "", "Keep each rank's states and messages, for the report and for Perfetto",
    Parameter::Form::flag};

Profiling read_profiling(const Settings& point);

// The parts of a run's time, of which the POP efficiencies are ratios.
struct TimeParts {
  explicit TimeParts(const Execution& execution);

  double mean_compute_s = 0;
  double most_compute_s = 0;
  double ideal_s = 0;
  double time_s = 0;
};

// Adds the keys and tables of a profiled execution. Its seconds are multiplied by `scale`, for a
// run whose time is that of one call among many.
void add_diagnosis(Run& run, const Job& job, const Execution& execution, double scale = 1);

// Collective. The times with better links. `time_s_of` runs a job, and gives its time on rank 0.
Record ask_what_if(const Job& job, const std::function<double(const Job&)>& time_s_of);
// Adds those, if there are any, and the time with perfect balance to a diagnosed run.
void add_what_if(Record& summary, const Record& times);

}  // namespace gridcube::network

#pragma once

#include "gridcube/network/job.hpp"
#include "gridcube/results/run.hpp"

// A job's machine and traffic, as a run's results show them.
namespace gridcube::network {

// What was real of the links and the library, and what their model was.
void summarise_machine(Record& summary, const Job& job);
void summarise_traffic(Record& summary, const Topology& topology, const Execution& execution);
Table link_table(const Topology& topology, const Execution& execution);

// What a machine was calibrated on, as a sentence.
std::string describe_origin(const Origin& origin);
// That, and how far beyond it a job of `nodes` lies.
void summarise_origin(Record& summary, const Origin& origin, NodeId nodes);

}  // namespace gridcube::network

// What the rows of a dump mean when they are taken together.
#pragma once

#include "gridcube/workload/trace.hpp"

namespace gridcube::sacct {

// One row of a job. Slurm starts another when it requeues or resizes the job.
struct JobRecord {
  Job job;
  // With the cluster and the id, this tells one record from another.
  Time submitted{};
  std::optional<Time> start;
  std::optional<Time> end;
  bool has_ended = true;
  // Requeued, preempted or resized, so that what follows is another run.
  bool was_interrupted = false;
};

// Keeps one of the rows that overlapping dumps have of a run, and joins the pieces into which
// `--truncate` cuts one.
void merge_repeats(std::vector<JobRecord>& records, Notes& notes);

// The components of a heterogeneous job, `7+0` and `7+1`, start together.
void merge_components(std::vector<JobRecord>& records, Notes& notes);

// A dump has the jobs that had not ended by its --starttime, so of those submitted before then it
// has only the few that waited or ran longest. Their time must not count as that of an idle
// machine.
void find_beginning(Trace& trace);

}  // namespace gridcube::sacct

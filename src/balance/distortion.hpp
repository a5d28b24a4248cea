#pragma once

#include <span>

#include "balance/simulation.hpp"

// How much real delays stretch a wall-clock run, and the time scale that keeps that small.
namespace gridcube::balance {

// By how much the measured mean response exceeds that of the same schedule, replayed with every
// task starting when it was due and taking its modelled time. A fraction.
double measured_distortion(const Workload& workload, std::span<const Completion> completions);

// Collective. Rehearses the policies on the virtual clock, and gives one scale for all of them.
double choose_time_scale(World& world, const Scenario& scenario,
                         std::span<const std::string> policies);

// If real delays added more than 5% to any of these runs, a scale for a second try; otherwise 0.
double calmer_time_scale(std::span<const Result> results);

}  // namespace gridcube::balance

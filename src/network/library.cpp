#include "network/library.hpp"

#include <cstdio>

#include "network/overrides.hpp"
#include "network/rules.hpp"

namespace gridcube::network {

using algorithms::Algorithm;
using algorithms::Among;

namespace {

// What a vendor's library runs where its rule does not suit the call. One that works on two levels
// does in one node what it does in each of many, and none falls back on a linear form.
algorithms::Choice suited(const CollectiveCall& call, algorithms::Choice found) {
  using enum Algorithm;
  const bool is_allreduce = call.collective == Collective::allreduce;
  const bool falls_back = found.algorithm != linear && runnable(call, found).algorithm == linear;
  if (found.algorithm != two_level && !falls_back) return found;
  if (call.layout == nullptr || call.layout->node_count() > 1) return {two_level};
  if (is_allreduce) return {reduce_bcast};
  return {call.collective == Collective::allgather ? gather_bcast : two_level};
}

}  // namespace

std::optional<Step> Schedule::step(const CollectiveCall& call, std::int64_t index) const {
  algorithms::Steps steps(index);
  for (const Part& part : std::span(parts_).first(part_count_)) {
    const algorithms::Tuning tuning{part.segment_kib * algorithms::KiB, part.skips_empty};
    entry_of(part.stage.collective, part.algorithm)
        .pattern(call_in(call, part.stage), tuning, steps);
    if (!steps.found) continue;
    renumber(call, part.stage, steps.found->send);
    renumber(call, part.stage, steps.found->receive);
    break;
  }
  return steps.found;
}

Library::Library(std::string_view name, std::string_view overrides)
    : rules_(&algorithms::rules_named(name)), name_(rules_->name) {
  for (const auto& [collective, choice] : algorithms::parse_overrides(overrides)) {
    overrides_[static_cast<int>(collective)] = choice;
  }
}

Library::Library(const Platform::Mpi& mpi)
    : Library(mpi.library.empty() ? paper_library : mpi.library, mpi.algorithms) {
  slowdowns_ = Slowdowns(mpi.slowdowns);
  for (const AlgorithmRule& rule : mpi.rules) {
    const auto [collective, choice] =
        algorithms::parse_override(rule.collective, rule.algorithm, rule.place);
    found_rules_.push_back({collective, rule.from_bytes, choice});
  }
  std::ranges::stable_sort(found_rules_, {}, &FoundRule::from_bytes);
}

Schedule Library::choose(const CollectiveCall& call) const {
  Schedule schedule;
  if (!returns_at_once(call)) append(call, {call.collective}, schedule);
  return schedule;
}

std::string Library::algorithm_name(const CollectiveCall& call) const {
  if (returns_at_once(call)) return "none";
  return std::string(entry_of(call.collective, choice_for(call, {call.collective}).algorithm).name);
}

Algorithm Library::chosen_algorithm(const CollectiveCall& call) const {
  const auto found = found_choice(call);
  return (found ? *found : choice_for(call, {call.collective})).algorithm;
}

std::optional<algorithms::Choice> Library::found_choice(const CollectiveCall& call) const {
  std::optional<algorithms::Choice> choice;
  if (overrides_[static_cast<int>(call.collective)]) return choice;
  for (const FoundRule& rule : found_rules_) {
    if (rule.collective == call.collective && rule.from_bytes <= call.bytes()) choice = rule.choice;
  }
  return choice;
}

bool Library::returns_at_once(const CollectiveCall& call) const {
  using enum Collective;
  if (call.ranks == 1) return true;
  // With data, a rank may not know that there is none until it is told.
  if (!rules_->skips_empty_calls || call.carries_data || call.bytes() > 0) return false;
  // In these a count of 0 does not say that all blocks are empty.
  const Collective is = call.collective;
  return is != barrier && is != gatherv && is != scatterv && is != allgatherv && is != alltoallv &&
         is != reduce_scatter;
}

algorithms::Choice Library::choice_for(const CollectiveCall& call, algorithms::Stage stage) const {
  const CollectiveCall part = call_in(call, stage);
  // A tree's ranges would go round past the node's last rank, into the next node's blocks.
  if (stage.among == Among::node && part.root != 0 &&
      !algorithms::works_on_vector(part.collective)) {
    return {Algorithm::linear};
  }
  std::optional<algorithms::Choice> forced = overrides_[static_cast<int>(part.collective)];
  // A calibration sees whole calls, and not their stages.
  const bool is_whole = stage.among == Among::all && part.collective == call.collective;
  if (const auto found = is_whole ? found_choice(part) : std::nullopt)
    forced = suited(part, *found);
  if (forced && forced->algorithm != Algorithm::two_level) return runnable(part, *forced);
  if (algorithms::suits_two_levels(part) &&
      (forced || (rules_->takes_two_levels != nullptr && rules_->takes_two_levels(part)))) {
    return {Algorithm::two_level};
  }
  if (stage.among == Among::leaders && rules_->among_leaders != nullptr) {
    return runnable(part, rules_->among_leaders(part, call.collective));
  }
  return runnable(part, rules_->flat(part));
}

void Library::append(const CollectiveCall& call, algorithms::Stage stage,
                     Schedule& schedule) const {
  if (!takes_part(call, stage)) return;
  const algorithms::Choice choice = choice_for(call, stage);
  if (entry_of(stage.collective, choice.algorithm).pattern != nullptr) {
    schedule.parts_.at(schedule.part_count_++) = {
        stage, choice.algorithm, rules_->skips_empty_blocks,
        static_cast<std::uint16_t>(choice.tuning.segment_bytes / algorithms::KiB)};
    return;
  }
  for (algorithms::Stage inner : stages_of(stage.collective, choice.algorithm)) {
    if (inner.among == Among::all) inner.among = stage.among;
    append(call, inner, schedule);
  }
}

std::optional<std::string> library_of_version(std::string_view version) {
  int major = 0;
  int minor = 0;
  int patch = 0;
  const std::string text(version);
  if (std::sscanf(text.c_str(), " Open MPI v%4d.%4d.%4d", &major, &minor, &patch) >= 2) {
    const std::array release{major, minor, patch};
    if (release < std::array{4, 1, 0}) return "openmpi-4.0";
    if (release < std::array{4, 1, 6}) return "openmpi-4.1";
    return major < 5 ? "openmpi-4.1.6" : "openmpi-5";
  }
  // Libraries built on MPICH name themselves first, and have rules of their own.
  if (version.starts_with("MPICH Version")) return "mpich";
  return std::nullopt;
}

}  // namespace gridcube::network

#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>

#include "gridcube/results/run.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::farm {

namespace parameter {

using enum Parameter::Form;

inline constexpr Parameter commands{"commands", "", "",
                                    "A file with one shell command on each line", path};
inline constexpr Parameter pattern{
    "template", "", "", "Instead, one command in which {} stands for each value", single};
inline constexpr Parameter range{"range", "", "", "The template's values, like 1..50000", single};
inline constexpr Parameter inputs{"inputs", "", "", "Or a file with one value on each line", path};
inline constexpr Parameter journal{
    "journal", "", "", "Records what is done; the default is the list's name with .db, or farm.db",
    path};
inline constexpr Parameter timeout{
    "timeout", "", "", "Ends a command that takes longer, with all that it started", single};
inline constexpr Parameter retries{
    "retries", "", "0", "Further tries of a command that fails, on other ranks, up to 100", single};
inline constexpr Parameter max_failures{"max-failures", "", "",
                                        "Starts no more commands once so many have failed", single};
inline constexpr Parameter grid{"grid", "", "hosts",
                                "CLUSTERS/NETWORKS/PES, or a network on each host", single};
inline constexpr Parameter policy{"policy", "", "adaptive", "As for balance", single};

}  // namespace parameter

Parameters parameters();

struct Progress {
  std::int64_t ended = 0;
  std::int64_t failed = 0;
  std::int64_t total = 0;
  // If the rest are like those that have ended.
  std::optional<double> left_s;
};

// Collective. `gridcube farm`: runs the commands that the journal does not have as done. A failed
// command is no error here, short of `max-failures`: the run counts them, and names the first under
// `failed_commands`.
void run_farm(World& world, const Settings& options, const RunSink& sink,
              const std::function<void(const Progress&)>& show = {});

// Copies the output of the commands of a journal's latest list in the order of their ids: all, or
// only the failed ones, or only one.
void copy_output(const std::filesystem::path& journal, bool failed_only,
                 std::optional<std::int64_t> id, std::ostream& out, std::ostream& errors);

}  // namespace gridcube::farm

#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "gridcube/core/settings.hpp"
#include "gridcube/results/run.hpp"
#include "gridcube/runtime/world.hpp"

namespace gridcube::cli {

// What the user typed.
struct Invocation {
  World& world;
  std::string command;
  std::string command_line;
  Settings settings;
  std::vector<std::string> operands;
  // The exit status, if nothing is thrown.
  mutable int status = 0;
};

struct Command {
  // `reserve book` is a verb of `reserve`, which comes before it and runs nothing itself.
  std::string_view name;
  std::string_view help;
  // Options, and those of them that are given by position instead.
  std::vector<const Parameter*> parameters;
  std::vector<const Parameter*> positionals;
  // Describes a list of one or more further operands, if the command takes one.
  std::string_view operands;
  // Runs on every rank.
  std::function<void(const Invocation&)> run;
};

inline constexpr Parameter efficiency_parameter{
    "efficiency", "", "0.7", "The level below which a rank count is called inefficient",
    Parameter::Form::single};
inline constexpr Parameter hosts_parameter{
    "hosts", "", "",
    "The hosts in a placement's file, like n[01-16]; the default is the Slurm job's",
    Parameter::Form::single};
inline constexpr Parameter json_parameter{
    "json", "", "", "Print one JSON object a line instead of a table", Parameter::Form::flag};
inline constexpr Parameter out_parameter{
    "out", "", "", "The result file; the default is a new, dated name", Parameter::Form::path};
inline constexpr Parameter force_parameter{"force", "", "", "Replace the file if it exists",
                                           Parameter::Form::flag};

// `own`, and the options of a command that writes a file.
std::vector<const Parameter*> with_output(Parameters own);

Command balance_command();
Command paper_command();
Command bench_command();
Command schedule_command();
Command study_command();
// It leaves MPI to the program that it starts.
inline constexpr std::string_view record_name = "record";
Command record_command();
Command replay_command();
Command farm_command();
Command output_command();
Command report_command();
Command ranks_command();
std::vector<Command> reserve_commands();
Command route_command();
Command topology_command();
Command calibrate_command();
Command validate_command();
Command export_command();
Command extrapolate_command();

}  // namespace gridcube::cli

#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "gridcube/results/run.hpp"
#include "gridcube/runtime/world.hpp"

// The one way from options to stored runs. A subject reads each point into its typed config, runs
// that, and makes tables of the typed result.
namespace gridcube {

// The parameters that have no effect at some point. They are no part of the fingerprint there, and
// a study refuses one that none of its points uses.
class Unused {
 public:
  using List = std::initializer_list<const Parameter*>;

  struct Entry {
    const Parameter* parameter;
    std::string reason;
    bool is_refused = false;
  };

  void add(List parameters, std::string_view reason);
  // A command too refuses these, if no point uses them.
  void refuse(List parameters, std::string_view reason);
  // For defaults that something else stands in for, such as a machine file.
  void add_unless_given(const Settings& point, List parameters);

  bool contains(const Parameter* parameter) const;

  std::vector<Entry> entries;
};

struct Sweep {
  // Collective. Gives each of a point's runs to the sink on rank 0, as soon as it is final.
  using Job = std::function<void(const RunSink&)>;

  std::vector<Settings> points;
  std::function<Unused(const Settings& point)> unused_at;
  // Collective. Reads and checks a point, and does no work that takes long.
  std::function<Job(World&, const Settings& point)> prepare;

  // Those that no point uses.
  Unused unused() const;
};

// What a command or a study can sweep.
struct Subject {
  std::string_view name;
  RunKind kind;
  Parameters parameters;
  // Given by position, if any is.
  const Parameter* operand;
  const Parameter* clock;
  Sweep (*plan)(const Settings& options);
};

// The files that a point reads, by what they are: those that `parameters` name, and a topology's.
std::map<std::string, Texts> files_read_at(const Settings& point, Parameters parameters);

// The values of `parameters` at a point, and the digests of its files, of the plug-ins and of the
// build: what its runs' fingerprints are made of.
Record ingredients_of(const Settings& point, Parameters parameters);

// As a user would type it.
std::string command_line_of(const Subject& subject, const Settings& settings);

// Is told how many points have ended, and how many there are.
using SweepProgress = std::function<void(std::size_t, std::size_t)>;

// Collective. Checks every point, and then runs them in turn. Each run gets its fingerprint.
void run_sweep(World& world, const Subject& subject, const Settings& options, const RunSink& sink,
               const SweepProgress& show = {});

// Collective. Rank 0 saves the runs that `make_runs` gives to its sink. If they end early, by an
// error or a signal, it saves those that it has, and the error says where.
void save_runs(World& world, const std::filesystem::path& file, bool replace,
               const std::function<void(const RunSink&)>& make_runs);

}  // namespace gridcube

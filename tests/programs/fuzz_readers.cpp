// A libFuzzer target for everything that reads a user's file. scripts/fuzz runs it.
#include <cstdlib>
#include <fstream>

#include "balance/scenario_reader.hpp"
#include "calibration/benchmark_files.hpp"
#include "core/shell_template.hpp"
#include "farm/command_list.hpp"
#include "gridcube/balance/balance.hpp"
#include "gridcube/core/dates.hpp"
#include "gridcube/core/process.hpp"
#include "gridcube/core/quantity.hpp"
#include "gridcube/farm/farm.hpp"
#include "gridcube/platform/platform_reader.hpp"
#include "gridcube/platform/simgrid_platform.hpp"
#include "gridcube/replay/replay.hpp"
#include "gridcube/reserve/schedule.hpp"
#include "gridcube/results/stream_file.hpp"
#include "gridcube/study/study.hpp"

namespace gridcube {
namespace {

World world(false);
const ScratchFolder scratch;
const RunSink discard = [](const Run&) {};

// A refusal is the right answer to most inputs. Any other exception is a find.
void attempt(const std::function<void()>& read) try { read(); } catch (const Error& error) {
  if (std::string_view(error.what()).empty()) std::abort();
}

void read_words(std::string_view text) {
  for (const std::string_view word : split(text, '\n')) {
    attempt([&] { TimeZone("Europe/Berlin").parse(word, std::chrono::hours{500'000}); });
    attempt([&] { parse_duration(word); });
    attempt([&] { parse_bandwidth(word); });
    attempt([&] { parse_share(word); });
    attempt([&] { parse_distribution(word, parse_bytes); });
    attempt([&] { Settings::expand(word); });
    attempt([&] { parse_shape(word); });
    attempt([&] {
      if (word.find('/') == std::string_view::npos)
        parse_topology(word, scratch.path()).make(20)->route(0, 19);
    });
    attempt([&] { parse_node(word, 16); });
    attempt([&] { ShellTemplate(word, {""}).fill(Texts{std::string(text)}); });
  }
}

// Each half is one rank's events.
void replay_events(const std::string& file, std::span<const std::uint8_t> bytes) {
  StreamWriter writer(file, true);
  for (const auto events : {bytes.first(bytes.size() / 2), bytes.subspan(bytes.size() / 2)}) {
    writer.start_stream();
    if (!events.empty()) writer.append(events);
  }
  writer.publish(Record{}.set("ranks", 2));
  run_sweep(world, replay::subject(), Settings{}.set(replay::parameter::recording, file), discard);
}

void read_as(std::string_view sample, std::span<const std::uint8_t> bytes) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const std::string file = scratch.path() / sample;
  std::ofstream(file, std::ios::binary) << text;
  if (sample == "words.txt") return read_words(text);
  if (sample == "events") return replay_events(file, bytes);
  Settings settings;
  if (sample == "tasks.csv") {
    using namespace balance::parameter;
    settings.set(workload, file)
        .set(grid, "2/1/2")
        .set(policy, "hierarchical,adaptive,central,ideal");
    run_sweep(world, balance::subject(), settings.set(clock_parameter, "virtual"), discard);
  } else if (sample == "scenario.toml") {
    const balance::ScenarioFile scenario(settings.set(balance::parameter::scenario, file));
    balance::read_comparison(world, scenario,
                             Settings(scenario.settings).set(clock_parameter, "virtual"));
  } else if (sample == "platform.xml") {
    const auto topology = read_simgrid_machine(file).topology.make(1);
    topology->route(0, topology->nodes() - 1);
  } else if (sample == "study.toml") {
    study::read_study(world, file);
  } else if (sample == "machine.toml" || sample == "cluster.toml") {
    to_toml(read_platform(settings.set(machine_parameter::machine, file)));
  } else if (sample == "benchmarks.txt") {
    calibration::read_benchmark_files({.files = {file}, .ranks_per_node = 2});
  } else if (sample == "topology.conf") {
    const ChosenTopology chosen = parse_topology(file);
    chosen.make(*chosen.nodes)->metrics();
  } else if (sample == "commands.txt") {
    farm::read_commands(settings.set(farm::parameter::commands, file));
  } else {
    using namespace reserve::parameter;
    settings.set(sample == "requests.csv" ? requests : workload, file).set(nodes, "4");
    if (sample != "requests.csv") settings.set(reserved, "0.5");
    run_sweep(world, reserve::subject(), settings, discard);
  }
}

}  // namespace
}  // namespace gridcube

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gridcube::attempt([&] { gridcube::read_as(std::getenv("GRIDCUBE_SAMPLE"), {data, size}); });
  return 0;
}

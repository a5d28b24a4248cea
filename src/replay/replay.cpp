#include "gridcube/replay/replay.hpp"

#include <algorithm>

#include "gridcube/core/quantity.hpp"
#include "network/diagnosis.hpp"
#include "network/summary.hpp"
#include "platform/host_list.hpp"
#include "replay/anchor.hpp"
#include "replay/caveats.hpp"
#include "replay/compute_scale.hpp"
#include "replay/placement.hpp"
#include "replay/recordings.hpp"
#include "replay/tolerance.hpp"
#include "results/fingerprint.hpp"

namespace gridcube::replay {
namespace {

template <class Row>
std::int64_t total(const std::vector<Row>& rows, std::int64_t Row::*count) {
  std::int64_t sum = 0;
  for (const Row& row : rows) sum += row.*count;
  return sum;
}

Table time_table(const Config& config, const std::vector<RankTimes>& ranks) {
  const auto seconds = [&](const char* name, auto part) {
    return column_of(name, "s", ranks,
                     [&](const RankTimes& times) { return to_seconds(std::invoke(part, times)); });
  };
  return {"times",
          {column_of("rank", "", ranks, &RankTimes::rank),
           column_of("node", "", config.places,
                     [&](Rank place) { return place / config.ranks_per_node; }),
           seconds("compute_s", &RankTimes::compute), seconds("transfer_s", &RankTimes::transfer),
           seconds("waiting_s", &RankTimes::waiting), seconds("copied_s", &RankTimes::copied)}};
}

Table flow_table(const std::vector<Flow>& flows) {
  return {"matrix",
          {column_of("from", "", flows, &Flow::from), column_of("to", "", flows, &Flow::to),
           column_of("messages", "", flows, &Flow::messages),
           column_of("bytes", "B", flows, &Flow::bytes)}};
}

void summarise_times(Record& summary, const std::vector<RankTimes>& ranks) {
  const auto mean_s = [&](Duration RankTimes::*part) {
    DurationSum sum;
    for (const RankTimes& times : ranks) sum += times.*part;
    return sum.seconds() / static_cast<double>(ranks.size());
  };
  const auto most_s = [&](auto part) {
    return to_seconds(std::invoke(part, std::ranges::max(ranks, {}, part)));
  };
  const auto most_idle_s = [&](Idle kind) {
    return most_s([kind](const RankTimes& times) { return times.idle_in(kind); });
  };
  summary.set("mean_compute_s", mean_s(&RankTimes::compute))
      .set("mean_transfer_s", mean_s(&RankTimes::transfer))
      .set("mean_waiting_s", mean_s(&RankTimes::waiting))
      .set("blocked_in_tests_s", most_s(&RankTimes::in_tests))
      .set("unmodelled_s", most_s([](const RankTimes& times) {
             return times.copied() + times.idle_in(Idle::crowded_threads);
           }))
      .set("sleep_s", most_idle_s(Idle::sleep))
      .set("file_io_s", most_idle_s(Idle::file))
      .set("untraced_calls_s", most_idle_s(Idle::untraced_call))
      .set("polling_s", most_idle_s(Idle::polling));
}

void summarise_recording(Record& summary, const Record& about) {
  // Older recordings did not look for such time.
  if (about.number("format_version") < 3) {
    for (const char* key : {"unmodelled_s", "sleep_s", "file_io_s", "polling_s"})
      summary.set(key, Value{});
  }
  summary.set("recordings", about.has("recordings") ? about["recordings"] : Value{1})
      .set("region", about.has("region") ? about["region"] : Value{"whole"})
      .set("left_out_s", about.has("left_out_s") ? about["left_out_s"] : Value{0.0})
      .set("jitter_removed_s", about["jitter_removed_s"]);
}

// What the run would gain on a free network, if no step were slower or quicker than usual.
Value jitter_s_of(const Record& about, const network::Execution& execution) {
  if (!execution.profile || !about.has("jitter_removed_s") || about.has("recordings")) return {};
  return std::max(to_seconds(execution.profile->ideal_time - execution.profile->steady_time), 0.0);
}

// The names of the job's nodes, if the machine has names; or else of a Slurm job that is as large.
std::string hosts_of(const network::Job& job) {
  if (!job.topology.find_node(job.topology.vertex_name(0))) {
    const char* allocated = std::getenv("SLURM_JOB_NODELIST");
    return allocated != nullptr && std::ssize(expand_host_list(allocated)) >= job.nodes()
               ? allocated
               : "";
  }
  std::string hosts;
  for (NodeId node = 0; node < job.nodes(); ++node)
    hosts += (node > 0 ? "," : "") + job.topology.vertex_name(node);
  return hosts;
}

Run to_run(const World& world, const Config& config, const Result& result) {
  const network::Job job = config.job();
  const network::Execution& execution = result.execution;
  const Record& about = config.recording->about();
  Run run = label_run(world, job.clock, execution.ranks_used, config.platform.seed, execution.wall);
  run.summary.set("program", about["program"])
      .set("topology", config.platform.topology.name)
      .set("nodes", job.nodes())
      .set("ranks_per_node", job.ranks_per_node)
      .set("processes", job.ranks)
      .set("size", Value{})
      .set("scaling", "strong")
      .set("time_s", to_seconds(execution.time));
  record_scaling(run.summary, std::nullopt);
  run.summary.set("value", Value{});
  summarise_times(run.summary, result.times);
  summarise_recording(run.summary, about);
  run.summary.set("jitter_s", jitter_s_of(about, execution));
  network::summarise_traffic(run.summary, job.topology, execution);
  run.summary.set("point_to_point_messages", total(result.flows, &Flow::messages))
      .set("point_to_point_bytes", total(result.flows, &Flow::bytes))
      .set("events", about["events"])
      .set("work", "charged");
  network::summarise_machine(run.summary, job);
  network::record_job(run.provenance, job);
  // Recordings of one command at several rank counts make a curve.
  run.provenance.set("recorded_command", about["command_line"])
      .set(parameter_key("recorded-command"), about["command_line"])
      .set("digest_command", about["digest_command"])
      .set(parameter_key(parameter::region), run.summary["region"])
      .set("drawn_speed", config.platform.mean_speed(job.nodes()));
  run.tables.insert(run.tables.end(),
                    {time_table(config, result.times),
                     {"samples", {{"time_s", "s", Numbers{to_seconds(execution.time)}}}},
                     network::link_table(job.topology, execution),
                     flow_table(result.flows)});
  if (config.optimizes_places) run.provenance.set("placement_hosts", hosts_of(job));
  network::add_diagnosis(run, job, execution);
  return run;
}

// What the points of a sweep share.
struct Prepared {
  Config config_at(const Settings& point) { return read_config(recordings.at(point), point); }

  void check(const Anchor& anchor) {
    if (const auto ranks = std::ssize(config_at(anchor.point).places); ranks != anchor.ranks)
      throw no_recording_for_anchor(anchor.ranks, std::to_string(ranks));
  }

  double scale_of(World& world, const Anchor& anchor) {
    const std::string digest = anchor.digest();
    if (scales.contains(digest)) return scales[digest];
    Config config = config_at(anchor.point);
    if (config.optimizes_places) config.places = optimized_places(world, config);
    return scales[digest] = fit_compute_scale(world, config, anchor.time);
  }

  Recordings recordings;
  // By the anchor's digest.
  std::map<std::string, double> scales;
};

std::string describe_compute(const Settings& point, const std::optional<Anchor>& anchor,
                             double scale) {
  if (!anchor) {
    return fmt::format("Compute is the recording machine's{}, and not measured on the target.",
                       point.has(parameter::speed) ? ", scaled by --speed" : "");
  }
  const std::string machine = describe_anchor_machine(point);
  return fmt::format(
      "Compute is anchored: it takes {:.4g} times as long as recorded, so that {} ranks take the "
      "measured {}{}. That run is fitted, and is not a prediction.",
      scale, anchor->ranks, format_seconds(to_seconds(anchor->time)),
      machine.empty() ? "" : " with " + machine);
}

void summarise_compute(Run& run, const Config& config, const Settings& point) {
  const Distribution& speed = config.platform.speed;
  const bool is_one_speed = speed.shape == Distribution::Shape::constant;
  const double scale = 1e9 / speed.first;
  const std::optional<Anchor> anchor = read_anchor(point);
  run.summary.set("compute", anchor ? "anchored" : "recorded")
      .set("compute_scale", is_one_speed ? Value{scale} : Value{})
      .set("fitted",
           anchor && anchor->ranks == std::ssize(config.places) && anchor->has_machine_of(point));
  run.provenance.set("compute_note", describe_compute(point, anchor, scale));
  if (!anchor) return;
  run.summary.set("anchor_processes", anchor->ranks).set("anchor_s", to_seconds(anchor->time));
  // However they were spelled, the same anchors make one curve.
  run.provenance.set("anchor_recording", anchor->point.text(parameter::recording))
      .set("anchor_machine", describe_anchor_machine(point))
      .set(parameter_key(parameter::anchor),
           fmt::format("{}={}s", anchor->ranks, to_seconds(anchor->time)))
      .set(parameter_key(parameter::anchor_on), Value{})
      .set(digest_key(parameter::anchor.name), anchor->digest());
}

// Collective.
Record ask_what_if(World& world, Config config) {
  Record times = network::ask_what_if(config.job(), [&](const network::Job& job) {
    return to_seconds(time_of(world, config, job));
  });
  if (!config.optimizes_places) config.places = optimized_places(world, config);
  return times.set("what_if_placement_s", to_seconds(time_of(world, config)));
}

// Collective.
std::optional<double> find_tolerance(World& world, const Config& config, const Result& result) {
  const Duration time = world.broadcast(result.execution.time);
  // Links with their own costs have no one latency.
  const bool has_latency = config.platform.hosts.empty() &&
                           world.broadcast(!result.execution.links.empty()) &&
                           config.platform.delay > 0;
  return has_latency ? tolerated_latency_s(world, config, time) : std::nullopt;
}

Sweep::Job prepare_replay(World& world, const Settings& point, Prepared& prepared) {
  Config config = prepared.config_at(point);
  config.profiling = network::read_profiling(point);
  const std::optional<Anchor> anchor = read_anchor(point);
  if (anchor) prepared.check(*anchor);
  return [&world, &prepared, point, anchor,
          config = std::move(config)](const RunSink& sink) mutable {
    if (anchor) scale_compute(config, prepared.scale_of(world, *anchor));
    if (config.optimizes_places) config.places = optimized_places(world, config);
    const Result result = run(world, config);
    const auto tolerated_s =
        point.flag(parameter::no_tolerance) ? std::nullopt : find_tolerance(world, config, result);
    const Record what_if =
        point.flag(network::what_if_parameter) ? ask_what_if(world, config) : Record{};
    if (!world.is_root()) return;
    Run run = to_run(world, config, result);
    network::add_what_if(run.summary, what_if);
    run.summary.set("tolerated_latency_s", tolerated_s);
    summarise_compute(run, config, point);
    run.summary.set("caveats", caveats(config.recording->about(), run.summary));
    sink(std::move(run));
  };
}

Unused unused_by_replay(const Settings& point) {
  Unused unused;
  network::add_replaced_defaults(unused, point);
  return unused;
}

Sweep plan_replay(const Settings& options) {
  const std::vector<Settings> machines = options.sweep(parameters());
  std::vector<Settings> points;
  for (const Texts& repeats : group_repeats(options)) {
    if (std::ssize(points) + std::ssize(machines) > limits::runs)
      throw bad_input("the sweep has more than {} runs.\nSplit it.", limits::runs);
    for (const Settings& machine : machines)
      points.emplace_back(machine).set_paths(parameter::recording, repeats);
  }
  // A study plans before it has recorded.
  if (points.empty()) points = machines;
  std::vector<Settings*> all;
  for (Settings& point : points) all.push_back(&point);
  share_anchor(all);
  return {std::move(points), unused_by_replay,
          [prepared = std::make_shared<Prepared>()](World& world, const Settings& point) {
            return prepare_replay(world, point, *prepared);
          }};
}

}  // namespace

Parameters parameters() {
  using namespace parameter;
  static const std::vector all = network::with_machine_parameters(
      std::array{&recording, &parameter::merge, &region, &startup, &parameter::clock,
                 &topology_parameter, &speed, &anchor, &anchor_on},
      std::array{&placement, &no_tolerance, &network::no_diagnosis_parameter,
                 &network::what_if_parameter, &network::timeline_parameter, &seed_parameter});
  return all;
}

const Subject& subject() {
  static const Subject replay{"replay",          RunKind::replay,
                              parameters(),      &parameter::recording,
                              &parameter::clock, plan_replay};
  return replay;
}

}  // namespace gridcube::replay

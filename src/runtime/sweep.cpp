#include "gridcube/runtime/sweep.hpp"

#include <algorithm>

#include "core/digest.hpp"
#include "gridcube/platform/platform_reader.hpp"
#include "gridcube/results/result_file.hpp"
#include "gridcube/runtime/stop_request.hpp"
#include "results/fingerprint.hpp"

namespace gridcube {
namespace {

Record describe_point(const Subject& subject, const Sweep& sweep, const Settings& point) {
  const Unused unused = sweep.unused_at(point);
  std::vector<const Parameter*> used;
  for (const Parameter* parameter : subject.parameters) {
    if (!unused.contains(parameter)) used.push_back(parameter);
  }
  Record record;
  record_options(record, point, subject.parameters);
  return record.include(ingredients_of(point, used));
}

}  // namespace

void Unused::add(List parameters, std::string_view reason) {
  for (const Parameter* parameter : parameters) entries.push_back({parameter, std::string(reason)});
}

void Unused::refuse(List parameters, std::string_view reason) {
  for (const Parameter* parameter : parameters)
    entries.push_back({parameter, std::string(reason), true});
}

void Unused::add_unless_given(const Settings& point, List parameters) {
  for (const Parameter* parameter : parameters) {
    if (!point.has(*parameter)) add({parameter}, "its default does not apply.");
  }
}

bool Unused::contains(const Parameter* parameter) const {
  return std::ranges::count(entries, parameter, &Entry::parameter) > 0;
}

Unused Sweep::unused() const {
  Unused everywhere = unused_at(points.front());
  for (const Settings& point : std::span(points).subspan(1)) {
    const Unused here = unused_at(point);
    std::erase_if(everywhere.entries,
                  [&](const Unused::Entry& one) { return !here.contains(one.parameter); });
  }
  return everywhere;
}

std::map<std::string, Texts> files_read_at(const Settings& point, Parameters parameters) {
  std::map<std::string, Texts> files;
  for (const Parameter* parameter : parameters) {
    if (parameter->names_files() && point.has(*parameter))
      files.emplace(parameter->name, point.paths(*parameter));
  }
  const bool names_topology = point.has(topology_parameter) || files.contains("machine");
  if (names_topology && !files.contains("platform")) {
    if (std::string file = read_platform(point).topology.file; !file.empty())
      files.emplace(topology_parameter.name, Texts{std::move(file)});
  }
  return files;
}

Record ingredients_of(const Settings& point, Parameters parameters) {
  Record record;
  for (const Parameter* parameter : parameters) {
    if (parameter->form == Parameter::Form::flag) {
      record.set(parameter_key(*parameter), std::int64_t{point.flag(*parameter) ? 1 : 0});
    } else if (const std::string text = point.text(*parameter); !text.empty()) {
      record.set(parameter_key(*parameter), parameter_value(text, parameter->unit));
    }
  }
  for (const auto& [name, files] : files_read_at(point, parameters)) {
    std::string digests;
    for (const std::string& file : files) digests += digest_of_file(file);
    record.set(digest_key(name), files.size() > 1 ? digest_of(digests) : digests);
  }
  std::string plugins;
  for (const Plugin& plugin : loaded_plugins()) plugins += plugin.digest;
  if (!plugins.empty()) record.set(digest_key("plugins"), digest_of(plugins));
  return record.set(digest_key("build"), digest_of_build());
}

std::string command_line_of(const Subject& subject, const Settings& settings) {
  std::string line = fmt::format("gridcube {}", subject.name);
  for (const Parameter* parameter : subject.parameters) {
    if (!settings.has(*parameter)) continue;
    if (parameter->form != Parameter::Form::flag) {
      if (parameter != subject.operand) line += fmt::format(" --{}", parameter->name);
      const bool are_several = settings.paths(*parameter).size() > 1;
      line +=
          ' ' + (are_several ? settings.text(*parameter) : shell_quote(settings.text(*parameter)));
    } else if (settings.flag(*parameter)) {
      line += fmt::format(" --{}", parameter->name);
    }
  }
  return line;
}

void run_sweep(World& world, const Subject& subject, const Settings& options, const RunSink& sink,
               const SweepProgress& show) {
  const Sweep sweep = subject.plan(options);
  for (const Unused::Entry& unused : sweep.unused().entries) {
    if (unused.is_refused) sweep.points.front().refuse(*unused.parameter, unused.reason);
  }
  // So that a slip in a later point does not waste the earlier ones. A config can be large, so each
  // is read again when its turn comes.
  for (const Settings& point : std::span(sweep.points).subspan(1)) sweep.prepare(world, point);

  for (std::size_t ended = 0; const Settings& point : sweep.points) {
    throw_if_stop_requested();
    const Record ingredients = world.is_root() ? describe_point(subject, sweep, point) : Record{};
    sweep.prepare(world, point)([&](Run run) {
      add_fingerprint(run, subject.kind, ingredients);
      sink(std::move(run));
    });
    if (show && world.is_root()) show(++ended, sweep.points.size());
  }
}

void save_runs(World& world, const std::filesystem::path& file, bool replace,
               const std::function<void(const RunSink&)>& make_runs) {
  std::optional<ResultWriter> writer;
  if (world.is_root()) writer.emplace(file, replace);
  try {
    // A rank that has failed must be heard before the file appears.
    world.together([&] { make_runs([&](const Run& run) { writer->add_and_keep(run); }); });
  } catch (const AgreedError& error) {
    const auto kept = writer ? writer->publish_part(error.fault() == Fault::stopped) : std::nullopt;
    if (!kept) throw;
    throw AgreedError(error.fault(), fmt::format("{}\nThe {} runs that had ended are in {}.",
                                                 error.what(), writer->runs(), kept->string()));
  }
  if (writer) writer->publish();
}

}  // namespace gridcube

#include "gridcube/results/result_file.hpp"

#include "core/signals.hpp"
#include "gridcube/results/pending_file.hpp"
#include "results/hdf5.hpp"
#include "results/migration.hpp"

namespace gridcube {
namespace {

using hdf5::writing;

constexpr hdf5::Format result_format{"gridcube", "result file", 2};

template <class Action>
auto reading(const std::filesystem::path& file, Action action) {
  return hdf5::reading(file, result_format, action);
}

}  // namespace

struct ResultWriter::State {
  State(const std::filesystem::path& target, bool replace)
      : pending(target, replace),
        file(writing(target, [&] { return hdf5::create_file(pending.draft()); })),
        runs(writing(target, [&] { return hdf5::create_group(file, "runs"); })) {
    writing(target, [&] { hdf5::write_attributes(file, result_format.attributes()); });
  }

  void close() {
    writing(pending.target(), [&] {
      runs.close();
      file.close();
    });
  }

  PendingFile pending;
  hdf5::Handle file;
  hdf5::Handle runs;
  int count = 0;
  bool is_sound = false;
};

ResultWriter::ResultWriter(const std::filesystem::path& file, bool replace)
    : state_(std::make_unique<State>(file, replace)) {}

ResultWriter::~ResultWriter() = default;

void ResultWriter::add(const Run& run) {
  writing(state_->pending.target(), [&] {
    const hdf5::Handle group = hdf5::create_group(state_->runs, std::to_string(state_->count++));
    hdf5::write_attributes(group, Record(run.summary).include(run.provenance));
    for (const Table& table : run.tables) {
      const hdf5::Handle columns = hdf5::create_group(group, table.name);
      for (const Column& column : table.columns) hdf5::write_column(columns, column);
    }
  });
}

void ResultWriter::add_and_keep(const Run& run) {
  const HeldSignals until_it_is_sound;
  state_->is_sound = false;
  add(run);
  writing(state_->pending.target(), [&] { hdf5::check(H5Fflush(state_->file, H5F_SCOPE_LOCAL)); });
  state_->is_sound = true;
  state_->pending.keep_if_interrupted();
}

int ResultWriter::runs() const { return state_->count; }

void ResultWriter::publish() {
  const HeldSignals until_it_is_published;
  state_->close();
  state_->pending.publish();
}

std::optional<std::filesystem::path> ResultWriter::publish_part(bool as_target) {
  if (!state_->is_sound) return std::nullopt;
  const HeldSignals until_it_is_published;
  state_->close();
  const char* name = state_->pending.publish_part(as_target);
  return name != nullptr ? std::optional<std::filesystem::path>{name} : std::nullopt;
}

struct ResultReader::State {
  std::filesystem::path path;
  hdf5::Handle file;
  double version = 0;

  hdf5::Handle run(int index) const {
    return hdf5::open_group(file, fmt::format("runs/{}", index));
  }
};

ResultReader::ResultReader(const std::filesystem::path& file) {
  reading(file, [&] {
    state_ = std::make_unique<State>(State{file, hdf5::open_file(file)});
    state_->version = result_format.check(state_->file).number("format_version");
  });
}

ResultReader::~ResultReader() = default;

int ResultReader::runs() const {
  return reading(state_->path, [&] {
    return static_cast<int>(hdf5::children(hdf5::open_group(state_->file, "runs")).size());
  });
}

Record ResultReader::attributes(int run) const {
  return reading(state_->path, [&] {
    Record attributes = hdf5::read_attributes(state_->run(run));
    if (state_->version == 1) migrate_from_version_1(attributes);
    return attributes;
  });
}

Texts ResultReader::table_names(int run) const {
  return reading(state_->path, [&] { return hdf5::children(state_->run(run)); });
}

Table ResultReader::table(int run, const std::string& name) const {
  return reading(state_->path, [&] {
    const hdf5::Handle group = hdf5::open_group(state_->run(run), name);
    Table table{name, {}};
    for (const std::string& column : hdf5::children(group)) {
      table.columns.push_back(hdf5::read_column(group, column));
      if (table.columns.back().size() != table.columns.front().size()) {
        throw bad_input("the columns of its table `{}` differ in length", name);
      }
    }
    return table;
  });
}

}  // namespace gridcube

#include "gridcube/results/result_file.hpp"

#include "gridcube/results/pending_file.hpp"
#include "results/hdf5.hpp"

namespace gridcube {
namespace {

using hdf5::writing;

constexpr hdf5::Format result_format{"gridcube", "result file", 1};

template <class Action>
auto reading(const std::filesystem::path& file, Action action) {
  return hdf5::reading(file, result_format, action);
}

}  // namespace

struct ResultWriter::State {
  State(const std::filesystem::path& target, bool replace)
      : pending(target, replace),
        file(writing(target, [&] { return hdf5::create_file(pending.draft()); })),
        runs(writing(target, [&] { return hdf5::create_group(file, "runs"); })) {}

  PendingFile pending;
  hdf5::Handle file;
  hdf5::Handle runs;
  int count = 0;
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

void ResultWriter::publish() {
  writing(state_->pending.target(), [&] {
    hdf5::write_attributes(state_->file, result_format.attributes());
    state_->runs.close();
    state_->file.close();
  });
  state_->pending.publish();
}

struct ResultReader::State {
  std::filesystem::path path;
  hdf5::Handle file;

  hdf5::Handle run(int index) const {
    return hdf5::open_group(file, fmt::format("runs/{}", index));
  }
};

ResultReader::ResultReader(const std::filesystem::path& file) {
  reading(file, [&] {
    state_ = std::make_unique<State>(State{file, hdf5::open_file(file)});
    result_format.check(state_->file);
  });
}

ResultReader::~ResultReader() = default;

int ResultReader::runs() const {
  return reading(state_->path, [&] {
    return static_cast<int>(hdf5::children(hdf5::open_group(state_->file, "runs")).size());
  });
}

Record ResultReader::attributes(int run) const {
  return reading(state_->path, [&] { return hdf5::read_attributes(state_->run(run)); });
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

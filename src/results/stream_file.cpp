#include "gridcube/results/stream_file.hpp"

#include "gridcube/results/pending_file.hpp"
#include "results/hdf5.hpp"

namespace gridcube {
namespace {

constexpr hdf5::Format recording_format{"gridcube-recording", "recording", 3};

}  // namespace

struct StreamWriter::State {
  State(const std::filesystem::path& target, bool replace)
      : pending(target, replace),
        file(hdf5::writing(target, [&] { return hdf5::create_file(pending.draft()); })) {}

  PendingFile pending;
  hdf5::Handle file;
  std::optional<hdf5::Handle> stream;
  int count = 0;
};

StreamWriter::StreamWriter(const std::filesystem::path& file, bool replace)
    : state_(std::make_unique<State>(file, replace)) {}
StreamWriter::~StreamWriter() = default;

void StreamWriter::start_stream() {
  hdf5::writing(state_->pending.target(), [&] {
    if (state_->stream) state_->stream->close();
    state_->stream.emplace(
        hdf5::create_stream(state_->file, std::to_string(state_->count++), stream_block_bytes));
  });
}

void StreamWriter::append(std::span<const std::uint8_t> bytes) {
  hdf5::writing(state_->pending.target(), [&] { hdf5::append_bytes(*state_->stream, bytes); });
}

void StreamWriter::publish(const Record& attributes) {
  hdf5::writing(state_->pending.target(), [&] {
    state_->stream->close();
    hdf5::write_attributes(state_->file, Record(attributes).include(recording_format.attributes()));
    state_->file.close();
  });
  state_->pending.publish();
}

struct StreamReader::State {
  std::filesystem::path path;
  hdf5::Handle file;
  Record attributes;
};

StreamReader::StreamReader(const std::filesystem::path& file) {
  hdf5::reading(file, recording_format, [&] {
    state_ = std::make_unique<State>(State{file, hdf5::open_file(file)});
    state_->attributes = recording_format.check(state_->file);
  });
}

StreamReader::~StreamReader() = default;

const Record& StreamReader::attributes() const { return state_->attributes; }

std::size_t StreamReader::read(int stream, std::size_t offset, std::span<std::uint8_t> into) const {
  return hdf5::reading(state_->path, recording_format, [&] {
    return hdf5::read_bytes(state_->file, std::to_string(stream), offset, into);
  });
}

bool is_recording(const std::filesystem::path& file) try {
  return hdf5::read_attributes(hdf5::open_group(hdf5::open_file(file), "/")).text("format") ==
         recording_format.name;
} catch (const Error&) {
  return false;
}

}  // namespace gridcube

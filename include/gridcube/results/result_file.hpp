#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "gridcube/results/run.hpp"

// The HDF5 layout is in docs/formats.md.
namespace gridcube {

class ResultWriter {
 public:
  // Throws at once if the file could not be written, so that no run is wasted.
  ResultWriter(const std::filesystem::path& file, bool replace);
  ~ResultWriter();

  void add(const Run& run);
  // Also leaves the draft sound, so that an interruption publishes it.
  void add_and_keep(const Run& run);
  int runs() const;

  // Until one of these calls the file does not exist.
  void publish();
  // For runs that ended early; see `PendingFile::publish_part`. Gives no name if there is no run,
  // or if writing one failed.
  std::optional<std::filesystem::path> publish_part(bool as_target);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

class ResultReader {
 public:
  explicit ResultReader(const std::filesystem::path& file);
  ~ResultReader();

  int runs() const;
  // The summary and the provenance together.
  Record attributes(int run) const;
  Texts table_names(int run) const;
  Table table(int run, const std::string& name) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gridcube

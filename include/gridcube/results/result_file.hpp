#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "gridcube/results/run.hpp"

// The HDF5 layout is in docs/results.md.
namespace gridcube {

class ResultWriter {
 public:
  // Throws at once if the file could not be written, so that no run is wasted.
  ResultWriter(const std::filesystem::path& file, bool replace);
  ~ResultWriter();

  void add(const Run& run);
  // Until this call the file does not exist.
  void publish();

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

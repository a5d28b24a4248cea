#pragma once

#include <hdf5.h>

#include <filesystem>
#include <string>
#include <utility>

#include "gridcube/results/run.hpp"

// HDF5's C API in terms of our values. A failed call throws an Error with the library's reason.
namespace gridcube::hdf5 {

// Owns an identifier of any kind.
class Handle {
 public:
  explicit Handle(hid_t id);
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle();

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor): it is the id

  // Unlike the destructor, reports a failure, such as a full disk.
  void close();

 private:
  hid_t id_;
};

Handle create_file(const std::filesystem::path& path);
Handle open_file(const std::filesystem::path& path);
Handle create_group(hid_t parent, const std::string& name);
Handle open_group(hid_t parent, const std::string& name);

// In the order of their creation.
Texts children(hid_t group);

void write_attributes(hid_t object, const Record& record);
Record read_attributes(hid_t object);

void write_column(hid_t group, const Column& column);
Column read_column(hid_t group, const std::string& name);

}  // namespace gridcube::hdf5

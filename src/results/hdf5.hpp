#pragma once

#include <hdf5.h>

#include <filesystem>
#include <string>
#include <utility>

#include "gridcube/results/run.hpp"

// HDF5's C API in terms of our values. A failed call throws an Error with the library's reason.
namespace gridcube::hdf5 {

[[noreturn]] void throw_last_error();

template <class Status>
Status check(Status status) {
  if (status < 0) throw_last_error();
  return status;
}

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

Handle list_space(hsize_t size);

// Once for each object.
void write_attributes(hid_t object, const Record& record);
Record read_attributes(hid_t object);

void write_column(hid_t group, const Column& column);
Column read_column(hid_t group, const std::string& name);

Handle create_stream(hid_t parent, const std::string& name, hsize_t block_bytes);
void append_bytes(hid_t stream, std::span<const std::uint8_t> bytes);
std::size_t read_bytes(hid_t parent, const std::string& name, hsize_t offset,
                       std::span<std::uint8_t> into);

// A kind of file, as its root's attributes name it.
struct Format {
  std::string_view name;
  std::string_view noun;
  std::int64_t version;

  Record attributes() const {
    return Record{}.set("format", std::string(name)).set("format_version", version);
  }
  // Gives the root's attributes. Throws if they are another format's, or a later version's.
  Record check(hid_t file) const;
};

// These two lead an error with what was being done.
template <class Action>
auto writing(const std::filesystem::path& file, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw run_failed("cannot write {}: {}.\nFree some space, or choose another --out.",
                     file.string(), error.what());
  }
}

template <class Action>
auto reading(const std::filesystem::path& file, const Format& format, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw bad_input("cannot read {} as a {}: {}.", file.string(), format.noun, error.what());
  }
}

}  // namespace gridcube::hdf5

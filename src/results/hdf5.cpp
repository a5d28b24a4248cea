#include "results/hdf5.hpp"

#include "gridcube/core/error.hpp"

namespace gridcube::hdf5 {
namespace {

constexpr unsigned keep_order = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;

Handle file_access() {
  // HDF5's exit handler crashes on a file that failed to close.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // The 1.8 format keeps small groups compact, and every reader in use opens it.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));
  // Files are never changed once published, and many cluster file systems refuse locks.
  check(H5Pset_file_locking(access, false, true));
  return access;
}

Handle ordered(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  check(H5Pset_link_creation_order(properties, keep_order));
  check(H5Pset_attr_creation_order(properties, H5P_CRT_ORDER_TRACKED));
  // In the object's header, a run's attributes are written and read faster than in a tree of their
  // own.
  constexpr unsigned most_in_header = 256;
  check(H5Pset_attr_phase_change(properties, most_in_header, most_in_header));
  return properties;
}

Handle part_of(hid_t dataset, hsize_t offset, hsize_t count) {
  Handle space(H5Dget_space(dataset));
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, &offset, nullptr, &count, nullptr));
  return space;
}

template <class GetName>
std::string name_from(GetName get) {
  std::string name(check(get(nullptr, 0)), '\0');
  check(get(name.data(), name.size() + 1));
  return name;
}

}  // namespace

void throw_last_error() {
  std::string reason = "an HDF5 call failed";
  const auto take_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &reason);
  // A failed write is described over several lines, of which only the system's words help.
  constexpr std::string_view marker = "error message = '";
  if (const std::size_t found = reason.find(marker); found != std::string::npos) {
    reason = reason.substr(found + marker.size());
    reason = reason.substr(0, reason.find('\''));
  }
  throw run_failed("{}", reason);
}

Handle list_space(hsize_t size) { return Handle(H5Screate_simple(1, &size, nullptr)); }

Handle::Handle(hid_t id) : id_(check(id)) {}

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

void Handle::close() { check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID))); }

Handle create_file(const std::filesystem::path& path) {
  const Handle access = file_access();
  return Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, ordered(H5P_FILE_CREATE), access));
}

Handle open_file(const std::filesystem::path& path) {
  const Handle access = file_access();
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
}

Handle create_group(hid_t parent, const std::string& name) {
  return Handle(
      H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, ordered(H5P_GROUP_CREATE), H5P_DEFAULT));
}

Handle open_group(hid_t parent, const std::string& name) {
  return Handle(H5Gopen2(parent, name.c_str(), H5P_DEFAULT));
}

Texts children(hid_t group) {
  H5G_info_t info{};
  check(H5Gget_info(group, &info));
  Texts names;
  for (hsize_t i = 0; i < info.nlinks; ++i) {
    names.push_back(name_from([&](char* name, std::size_t size) {
      return H5Lget_name_by_idx(group, ".", H5_INDEX_CRT_ORDER, H5_ITER_INC, i, name, size,
                                H5P_DEFAULT);
    }));
  }
  return names;
}

Handle create_stream(hid_t parent, const std::string& name, hsize_t block_bytes) {
  const Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_chunk(properties, 1, &block_bytes));
  check(H5Pset_fletcher32(properties));
  const hsize_t empty = 0;
  const hsize_t unlimited = H5S_UNLIMITED;
  return Handle(H5Dcreate2(parent, name.c_str(), H5T_NATIVE_UINT8,
                           Handle(H5Screate_simple(1, &empty, &unlimited)), H5P_DEFAULT, properties,
                           H5P_DEFAULT));
}

void append_bytes(hid_t stream, std::span<const std::uint8_t> bytes) {
  const hsize_t offset = check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(stream))));
  const hsize_t size = offset + bytes.size();
  check(H5Dset_extent(stream, &size));
  check(H5Dwrite(stream, H5T_NATIVE_UINT8, list_space(bytes.size()),
                 part_of(stream, offset, bytes.size()), H5P_DEFAULT, bytes.data()));
}

std::size_t read_bytes(hid_t parent, const std::string& name, hsize_t offset,
                       std::span<std::uint8_t> into) {
  const Handle stream(H5Dopen2(parent, name.c_str(), H5P_DEFAULT));
  const hsize_t size = check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(stream))));
  const hsize_t count = std::min<hsize_t>(into.size(), size - std::min(offset, size));
  if (count > 0)
    check(H5Dread(stream, H5T_NATIVE_UINT8, list_space(count), part_of(stream, offset, count),
                  H5P_DEFAULT, into.data()));
  return count;
}

Record Format::check(hid_t file) const {
  Record root = read_attributes(open_group(file, "/"));
  if (root.text("format") != name) throw bad_input("it is another kind of file");
  if (root.number("format_version") > static_cast<double>(version))
    throw bad_input("its format version is {}, which needs a newer gridcube",
                    root.text("format_version"));
  return root;
}

}  // namespace gridcube::hdf5

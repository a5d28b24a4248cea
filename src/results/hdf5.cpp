#include "results/hdf5.hpp"

#include <array>
#include <cstring>

#include "gridcube/core/error.hpp"
#include "gridcube/core/memory.hpp"

namespace gridcube::hdf5 {
namespace {

constexpr unsigned keep_order = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;

template <class Status>
Status check(Status status) {
  if (status >= 0) return status;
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

Handle text_type(std::size_t size) {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, size));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

hid_t any_text() {
  static const Handle& type = *new Handle(text_type(H5T_VARIABLE));
  return type;
}

Handle list_space(hsize_t size) { return Handle(H5Screate_simple(1, &size, nullptr)); }

Handle part_of(hid_t dataset, hsize_t offset, hsize_t count) {
  Handle space(H5Dget_space(dataset));
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, &offset, nullptr, &count, nullptr));
  return space;
}

// Texts of one width are written many times faster, so they get it unless that wastes much room.
std::optional<std::size_t> fixed_width(const Texts& texts) {
  std::size_t longest = 0;
  std::size_t total = 0;
  for (const std::string& text : texts) {
    longest = std::max(longest, text.size());
    total += text.size();
  }
  constexpr std::size_t variable_overhead = 32;
  const bool worthwhile = longest * texts.size() <= 4 * (total + variable_overhead * texts.size());
  return worthwhile ? std::optional{longest + 1} : std::nullopt;
}

// Calls `store(type, data)`, which is where attributes and datasets differ.
template <class Store>
void write_cells(const decltype(Column::values)& cells, bool is_column, Store store) {
  if (const auto* integers = std::get_if<Integers>(&cells)) {
    store(H5T_NATIVE_INT64, integers->data());
  } else if (const auto* numbers = std::get_if<Numbers>(&cells)) {
    store(H5T_NATIVE_DOUBLE, numbers->data());
  } else if (const auto width = is_column ? fixed_width(std::get<Texts>(cells)) : std::nullopt) {
    std::string block;
    for (const std::string& text : std::get<Texts>(cells))
      block.append(text).append(*width - text.size(), '\0');
    store(text_type(*width), block.data());
  } else {
    std::vector<const char*> pointers;
    for (const std::string& text : std::get<Texts>(cells)) pointers.push_back(text.c_str());
    store(any_text(), pointers.data());
  }
}

template <class Load>
decltype(Column::values) read_cells(hid_t type, hid_t space, Load load) {
  const auto count = check(H5Sget_simple_extent_npoints(space));
  require_memory(
      static_cast<double>(count) * static_cast<double>(std::max<std::size_t>(H5Tget_size(type), 8)),
      count, "rows");
  const auto loaded = [&](auto cells, hid_t memory_type) {
    if (count > 0) load(memory_type, cells.data());
    return cells;
  };
  if (H5Tget_class(type) == H5T_INTEGER) return loaded(Integers(count), H5T_NATIVE_INT64);
  if (H5Tget_class(type) == H5T_FLOAT) return loaded(Numbers(count), H5T_NATIVE_DOUBLE);
  Texts texts;
  if (check(H5Tis_variable_str(type)) == 0) {
    const std::size_t width = H5Tget_size(type);
    const std::string block = loaded(std::string(count * width + 1, '\0'), text_type(width));
    for (std::size_t at = 0; at + 1 < block.size(); at += width)
      texts.emplace_back(&block[at], strnlen(&block[at], width));
    return texts;
  }
  for (char* text : loaded(std::vector<char*>(count), any_text())) {
    texts.emplace_back(text == nullptr ? "" : text);
    H5free_memory(text);
  }
  return texts;
}

// Damage must not pass for a figure. A small column lies in its header, which has a checksum, and a
// large one in chunks that have theirs.
Handle guarded_layout(hid_t type, hsize_t rows) {
  constexpr hsize_t most_in_header = 32 << 10;
  constexpr hsize_t largest_chunk = 256 << 10;
  Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_attr_creation_order(properties, H5P_CRT_ORDER_TRACKED));
  if (rows == 0 || H5Tis_variable_str(type) > 0) return properties;
  const hsize_t bytes = rows * H5Tget_size(type);
  if (bytes <= most_in_header) {
    check(H5Pset_layout(properties, H5D_COMPACT));
    return properties;
  }
  const hsize_t chunk_rows = 1 + rows / (1 + bytes / largest_chunk);
  check(H5Pset_chunk(properties, 1, std::array{std::min(chunk_rows, rows)}.data()));
  check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
  check(H5Pset_fletcher32(properties));
  return properties;
}

struct AsCells {
  using Cells = decltype(Column::values);
  Cells operator()(std::monostate /*absent*/) const { return {}; }
  Cells operator()(bool flag) const { return Integers{flag ? 1 : 0}; }
  Cells operator()(const Integers& list) const { return list; }
  Cells operator()(const auto& value) const { return std::vector{value}; }
};

template <class GetName>
std::string name_from(GetName get) {
  std::string name(check(get(nullptr, 0)), '\0');
  check(get(name.data(), name.size() + 1));
  return name;
}

}  // namespace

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

void write_attributes(hid_t object, const Record& record) {
  for (const Record::Field& field : record.fields()) {
    if (field.value.index() == 0) continue;
    const auto* list = std::get_if<Integers>(&field.value);
    const Handle space = list != nullptr ? list_space(list->size()) : Handle(H5Screate(H5S_SCALAR));
    write_cells(std::visit(AsCells{}, field.value), false, [&](hid_t type, const void* data) {
      const Handle attribute(
          H5Acreate2(object, field.key.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT));
      check(H5Awrite(attribute, type, data));
    });
  }
}

Record read_attributes(hid_t object) {
  Texts keys;
  const auto collect = [](hid_t, const char* key, const H5A_info_t*, void* all) {
    static_cast<Texts*>(all)->emplace_back(key);
    return herr_t{0};
  };
  check(H5Aiterate2(object, H5_INDEX_CRT_ORDER, H5_ITER_INC, nullptr, collect, &keys));

  Record record;
  for (const std::string& key : keys) {
    const Handle attribute(H5Aopen(object, key.c_str(), H5P_DEFAULT));
    const Handle space(H5Aget_space(attribute));
    const auto cells = read_cells(Handle(H5Aget_type(attribute)), space, [&](hid_t type, void* to) {
      check(H5Aread(attribute, type, to));
    });
    if (H5Sget_simple_extent_type(space) == H5S_SCALAR) {
      std::visit([&](const auto& one) { record.set(key, one.front()); }, cells);
    } else if (const auto* list = std::get_if<Integers>(&cells)) {
      record.set(key, *list);
    }
  }
  return record;
}

void write_column(hid_t group, const Column& column) {
  write_cells(column.values, true, [&](hid_t type, const void* data) {
    Handle dataset(H5Dcreate2(group, column.name.c_str(), type, list_space(column.size()),
                              H5P_DEFAULT, guarded_layout(type, column.size()), H5P_DEFAULT));
    if (column.size() > 0) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
    write_attributes(dataset, Record{}.set("unit", column.unit));
    dataset.close();
  });
}

Column read_column(hid_t group, const std::string& name) {
  const Handle dataset(H5Dopen2(group, name.c_str(), H5P_DEFAULT));
  return {name, read_attributes(dataset).text("unit"),
          read_cells(Handle(H5Dget_type(dataset)), Handle(H5Dget_space(dataset)),
                     [&](hid_t type, void* to) {
                       check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, to));
                     })};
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

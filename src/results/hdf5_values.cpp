#include <cstring>

#include "core/line_reader.hpp"
#include "gridcube/core/memory.hpp"
#include "results/hdf5.hpp"

namespace gridcube::hdf5 {
namespace {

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
  // h5py stores a truth as an enumeration.
  if (H5Tget_class(type) == H5T_INTEGER || H5Tget_class(type) == H5T_ENUM)
    return loaded(Integers(count), H5T_NATIVE_INT64);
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

// Damage must not pass for a figure. HDF5's own filter would leave the index of the chunks
// unchecked.
std::int64_t checksum_of_cells(const Column& column) {
  std::uint32_t checksum = 0;
  std::visit(
      [&]<class Cells>(const Cells& cells) {
        if constexpr (std::is_same_v<Cells, Texts>) {
          for (const std::string& text : cells)
            checksum = checksum_of({text.c_str(), std::strlen(text.c_str()) + 1}, checksum);
        } else {
          checksum = checksum_of(
              {reinterpret_cast<const char*>(cells.data()), std::span(cells).size_bytes()});
        }
      },
      column.values);
  return checksum;
}

struct AsCells {
  using Cells = decltype(Column::values);
  Cells operator()(std::monostate /*absent*/) const { return {}; }
  Cells operator()(bool flag) const { return Integers{flag ? 1 : 0}; }
  Cells operator()(const Integers& list) const { return list; }
  Cells operator()(const auto& value) const { return std::vector{value}; }
};

Value read_attribute(hid_t object, const std::string& key) {
  const Handle attribute(H5Aopen(object, key.c_str(), H5P_DEFAULT));
  const Handle space(H5Aget_space(attribute));
  const auto cells = read_cells(Handle(H5Aget_type(attribute)), space,
                                [&](hid_t type, void* to) { check(H5Aread(attribute, type, to)); });
  if (H5Sget_simple_extent_type(space) == H5S_SCALAR)
    return std::visit([](const auto& one) { return Value{one.front()}; }, cells);
  const auto* list = std::get_if<Integers>(&cells);
  return list != nullptr ? Value{*list} : Value{};
}

}  // namespace

void write_attributes(hid_t object, const Record& record) {
  const auto write = [&](const char* key, hid_t space, hid_t type, const void* data) {
    check(H5Awrite(Handle(H5Acreate2(object, key, type, space, H5P_DEFAULT, H5P_DEFAULT)), type,
                   data));
  };
  const Handle scalar(H5Screate(H5S_SCALAR));
  for (const auto& [key, value] : record.fields()) {
    if (value.index() == 0) continue;
    const char* name = key.c_str();
    const auto* list = std::get_if<Integers>(&value);
    write_cells(std::visit(AsCells{}, value), false, [&](hid_t type, const void* data) {
      if (list == nullptr) return write(name, scalar, type, data);
      write(name, list_space(list->size()), type, data);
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

  // Version 1's copy of the texts, which other tools do not keep up when they edit one.
  std::erase(keys, "checked_texts");
  Record record;
  for (const std::string& key : keys) record.set(key, read_attribute(object, key));
  return record;
}

void write_column(hid_t group, const Column& column) {
  write_cells(column.values, true, [&](hid_t type, const void* data) {
    // A small column lies in its header, which is quicker and has a checksum already.
    constexpr hsize_t most_in_header = 32 << 10;
    const bool small = column.size() > 0 && column.size() * H5Tget_size(type) <= most_in_header &&
                       H5Tis_variable_str(type) == 0;
    const Handle properties(H5Pcreate(H5P_DATASET_CREATE));
    check(H5Pset_attr_creation_order(properties, H5P_CRT_ORDER_TRACKED));
    check(H5Pset_layout(properties, small ? H5D_COMPACT : H5D_CONTIGUOUS));
    Handle dataset(H5Dcreate2(group, column.name.c_str(), type, list_space(column.size()),
                              H5P_DEFAULT, properties, H5P_DEFAULT));
    if (column.size() > 0) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
    write_attributes(dataset, Record{}
                                  .set("unit", column.unit)
                                  .set("crc32", small ? Value{} : checksum_of_cells(column)));
    dataset.close();
  });
}

Column read_column(hid_t group, const std::string& name) {
  const Handle dataset(H5Dopen2(group, name.c_str(), H5P_DEFAULT));
  const Record about = read_attributes(dataset);
  Column column{name, about.text("unit"),
                read_cells(Handle(H5Dget_type(dataset)), Handle(H5Dget_space(dataset)),
                           [&](hid_t type, void* to) {
                             check(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, to));
                           })};
  if (about.has("crc32") && about["crc32"] != Value{checksum_of_cells(column)})
    throw bad_input("its column `{}` is damaged or was edited", name);
  return column;
}

}  // namespace gridcube::hdf5

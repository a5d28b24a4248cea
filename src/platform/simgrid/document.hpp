#pragma once

#include <filesystem>
#include <pugixml.hpp>
#include <string>

#include "gridcube/core/error.hpp"

namespace gridcube::simgrid {

using Element = pugi::xml_node;

// Today's name for an element that older files spell with `AS`.
std::string_view tag_of(Element element);

// Reads an attribute, which must be there unless it has a default.
template <class Parse>
auto attribute(Element element, const char* name, Parse parse, const char* otherwise = nullptr) {
  const char* text = element.attribute(name).as_string(otherwise);
  if (text == nullptr) throw bad_input("it has no `{}`.\nAdd that attribute.", name);
  try {
    return parse(std::string_view(text));
  } catch (const Error& error) {
    throw error.at(name);
  }
}

// A name, or a part of one. It is short, since every host of a cluster has a copy.
std::string name_in(Element element, const char* name, const char* otherwise = nullptr);

// A platform file in which every element is known and is where it may be, and nothing asks for what
// is not modelled.
class Document {
 public:
  explicit Document(const std::filesystem::path& file);

  Element platform() const { return xml_.child("platform"); }

  // Leads any error of `action` with the element's file, line and tag.
  template <class Action>
  auto at(Element element, Action action) const {
    try {
      return action();
    } catch (const Error& error) {
      throw error.at(fmt::format("{}: <{}>", place(element.offset_debug()), element.name()));
    }
  }

 private:
  std::string place(std::ptrdiff_t offset) const;
  void check_children(Element parent, int zones_around) const;

  std::string name_;
  std::string text_;
  pugi::xml_document xml_;
};

}  // namespace gridcube::simgrid

#include <nlohmann/json.hpp>

#include "gridcube/results/run.hpp"

namespace gridcube {

namespace {

std::string dump(const nlohmann::ordered_json& value) {
  return value.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace

std::string to_json(const Record& record) {
  auto object = nlohmann::ordered_json::object();
  for (const Record::Field& field : record.fields()) {
    auto& slot = object[field.key];
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (!std::is_same_v<T, std::monostate>) slot = value;
        },
        field.value);
  }
  return dump(object);
}

std::string json_text(const std::string& text) { return dump(text); }

}  // namespace gridcube

#include <nlohmann/json.hpp>

#include "gridcube/results/run.hpp"

namespace gridcube {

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
  return object.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

}  // namespace gridcube

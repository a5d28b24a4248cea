#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace gridcube {

enum class Fault { run_failed, bad_input, stopped };

// The one exception type. Its text gives the place, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& text) : std::runtime_error(text), fault_(fault) {}

  Fault fault() const { return fault_; }

  // The same error, led by the file, line or option that it arose from.
  Error at(std::string_view place) const { return {fault_, fmt::format("{}: {}", place, what())}; }

 private:
  Fault fault_;
};

template <class... Args>
Error bad_input(fmt::format_string<Args...> text, Args&&... args) {
  return {Fault::bad_input, fmt::format(text, std::forward<Args>(args)...)};
}

template <class... Args>
Error run_failed(fmt::format_string<Args...> text, Args&&... args) {
  return {Fault::run_failed, fmt::format(text, std::forward<Args>(args)...)};
}

// The exception being handled, as an Error. Call it only inside a catch block.
Error current_error();

}  // namespace gridcube

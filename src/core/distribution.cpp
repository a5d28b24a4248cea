#include "gridcube/core/distribution.hpp"

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/lognormal_distribution.hpp>
#include <cmath>

#include "gridcube/core/quantity.hpp"
#include "gridcube/core/text.hpp"

namespace gridcube {

Call parse_call(std::string_view text) {
  text = trim(text);
  const std::size_t open = text.find('(');
  if (open == std::string_view::npos) return {text, {}};
  if (!text.ends_with(')')) throw bad_input("{} lacks its closing bracket.", quote(text));
  return {trim(text.substr(0, open)), split(text.substr(open + 1, text.size() - open - 2), ',')};
}

double Distribution::draw(Random& random) const {
  switch (shape) {
    case Shape::constant:
      break;
    case Shape::uniform:
      return first + (second - first) * random.uniform();
    case Shape::exponential:
      return first * boost::random::exponential_distribution<>{}(random);
    case Shape::lognormal:
      return first * boost::random::lognormal_distribution<>{0, second}(random);
    case Shape::pareto:
      return first * std::pow(1 - random.uniform(), -1 / second);
  }
  return first;
}

Distribution parse_distribution(std::string_view text, double (*parse_value)(std::string_view)) {
  using enum Distribution::Shape;
  static constexpr auto names = std::to_array<std::string_view>(
      {"constant", "uniform", "exponential", "lognormal", "pareto"});
  static constexpr auto forms = std::to_array<std::string_view>(
      {"VALUE", "LEAST, MOST", "MEAN", "MEDIAN, SIGMA", "LEAST, INDEX"});

  const Call call = parse_call(text);
  const bool named = !call.name.empty() && std::isalpha(static_cast<unsigned char>(call.name[0]));
  if (!named) return {constant, parse_value(text)};
  const auto shape = one_of<Distribution::Shape>(names)(call.name);
  const std::string form = name_of(shape, forms);
  const auto misused = [&] {
    return bad_input("{} is not of the form {}({}).", quote(text), name_of(shape, names), form);
  };
  if (call.arguments.size() != split(form, ',').size()) throw misused();

  Distribution distribution{shape, parse_value(call.arguments[0])};
  if (call.arguments.size() == 2) {
    distribution.second = (shape == uniform ? parse_value : parse_positive)(call.arguments[1]);
  }
  if (shape == uniform && distribution.second < distribution.first) throw misused();
  return distribution;
}

}  // namespace gridcube

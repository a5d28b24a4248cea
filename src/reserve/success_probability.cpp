#include <boost/math/special_functions/beta.hpp>
#include <cmath>

#include "gridcube/reserve/scheduler.hpp"

namespace gridcube::reserve {

double success_probability(Reliability reliability, std::int32_t others, std::int32_t nodes,
                           Duration run) {
  if (others < nodes) return 0;
  const double mtbf_s = to_seconds(reliability.mtbf);
  const double up = mtbf_s / (mtbf_s + to_seconds(reliability.mttr));
  // The binomial's upper tail: at least `nodes` of the `others` are up.
  const double starts = boost::math::ibeta(nodes, others - nodes + 1, up);
  return starts * std::exp(-nodes * to_seconds(run) / mtbf_s);
}

}  // namespace gridcube::reserve

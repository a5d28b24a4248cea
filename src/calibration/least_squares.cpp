#include "calibration/least_squares.hpp"

// The same bits on every processor.
#define EIGEN_DONT_VECTORIZE
#include <Eigen/Cholesky>
#include <unsupported/Eigen/LevenbergMarquardt>

namespace gridcube::calibration {
namespace {

class Residuals : public Eigen::DenseFunctor<double> {
 public:
  Residuals(const LeastSquares& problem, std::size_t unknowns)
      : DenseFunctor(static_cast<int>(unknowns), static_cast<int>(problem.residuals)),
        problem_(problem) {}

  int operator()(const InputType& at, ValueType& residuals) {
    last_at_.assign(at.begin(), at.end());
    for (int row = 0; row < values(); ++row) residuals[row] = problem_.residual(last_at_, row);
    last_ = residuals;
    return 0;
  }

  // An emulated time is not smooth at small scales, so the differences are wide.
  int df(const InputType& at, JacobianType& jacobian) {
    constexpr double step = 0.08;
    if (ValueType residuals(values()); !std::ranges::equal(at, last_at_)) (*this)(at, residuals);
    jacobian.setZero();
    for (int column = 0; column < inputs(); ++column) {
      LeastSquares::Values moved = last_at_;
      moved[column] += step;
      for (int row = 0; row < values(); ++row) {
        if (problem_.depends(row, column))
          jacobian(row, column) = (problem_.residual(moved, row) - last_[row]) / step;
      }
    }
    information = jacobian.transpose().lazyProduct(jacobian);
    return 0;
  }

  JacobianType information;

 private:
  const LeastSquares& problem_;
  LeastSquares::Values last_at_;
  ValueType last_;
};

}  // namespace

Solution solve(const LeastSquares& problem, LeastSquares::Values start) {
  const auto count = std::ssize(start);
  Residuals residuals(problem, start.size());
  Eigen::LevenbergMarquardt solver(residuals);
  solver.setFtol(5e-3);
  solver.setXtol(1e-3);
  solver.setExternalScaling(true);
  solver.diag().setOnes(count);
  Eigen::VectorXd at = Eigen::Map<Eigen::VectorXd>(start.data(), count);
  // The first step is at most this factor times the length of `at`, if that has any.
  constexpr double longest_first_step = 2;
  solver.setFactor(longest_first_step / (at.norm() > 0 ? at.norm() : 1));
  solver.minimizeInit(at);
  for (int step = 1; solver.minimizeOneStep(at) == Eigen::LevenbergMarquardtSpace::Running;
       ++step) {
    if (step == problem.most_steps || real_now() > problem.deadline) break;
  }

  const Eigen::MatrixXd covariance =
      residuals.information.ldlt().solve(Eigen::MatrixXd::Identity(count, count));
  const Eigen::VectorXd deviations = covariance.diagonal().cwiseSqrt();
  return {{at.begin(), at.end()},
          {deviations.begin(), deviations.end()},
          solver.fnorm() * solver.fnorm()};
}

}  // namespace gridcube::calibration

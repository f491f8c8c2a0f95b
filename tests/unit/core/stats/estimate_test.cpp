#include "core/stats/estimate.hpp"

#include <cmath>

#include "core/stats/ranks.hpp"
#include "core/stats/verdict.hpp"
#include "test.hpp"

namespace bootsift {

TEST_CASE("a boot's value is the median of its logs") {
  const auto logs = boot_logs(std::vector<BootSamples>{{1, {10, 5000, 11}}, {2, {}}, {3, {1, 100}}}).value();
  REQUIRE(logs.size() == 2);
  CHECK(std::exp(logs[0]) == Approx(11));
  CHECK(std::exp(logs[1]) == Approx(10));
}

TEST_CASE("one boot without a log leaves no boot values") {
  const double bad = GENERATE(0.0, -1.0, NAN, INFINITY);
  CHECK_FALSE(boot_logs(std::vector<BootSamples>{{1, {1, 2, 3}}, {2, {bad, bad, 3}}}));
}

TEST_CASE("a sample of zero is its boot's lowest") {
  CHECK(std::exp(boot_logs(std::vector<BootSamples>{{1, {2, 0, 3}}}).value().at(0)) == Approx(2));
}

TEST_CASE("the rank-sum test counts the orders that are as extreme") {
  CHECK(rank_sum_p_value({1, 2, 3, 4, 5}, {6, 7, 8, 9, 10}) == Approx(2.0 / 252));
  CHECK(rank_sum_p_value({6, 7, 8, 9, 10}, {1, 2, 3, 4, 7.5}) == Approx(8.0 / 252));
  CHECK(rank_sum_p_value({1, 1, 1}, {2, 2}) == Approx(2.0 / 10));
  CHECK(rank_sum_p_value({1, 1, 1}, {1, 1, 1}) == 1);
}

TEST_CASE("Welch's test matches the closed form at two degrees of freedom") {
  const WelchTest test = welch_test(level_of({0, 2}), level_of({6, 8})).value();
  const double t = 6 / std::sqrt(2);
  CHECK(test.degrees_of_freedom == Approx(2));
  CHECK(test.p_value() == Approx(1 - t / std::sqrt(2 + t * t)));
  CHECK(test.half_width(0.05) == Approx(4.302653 * std::sqrt(2)));
}

TEST_CASE("Welch's test does not pool unequal variances") {
  const WelchTest test = welch_test(level_of({1, 2, 3}), level_of({2, 4, 6, 8, 10})).value();
  CHECK(test.difference == Approx(4));
  CHECK(test.standard_error == Approx(std::sqrt(7.0 / 3)));
  CHECK(test.degrees_of_freedom == Approx(98.0 / 19));
}

TEST_CASE("Holm's levels rise, and it stops at the first failure") {
  CHECK(holm_rejections({0.04, 0.01, 0.02}, 0.05) == std::vector{true, true, true});
  CHECK(holm_rejections({0.04, 0.01, 0.03}, 0.05) == std::vector{false, true, false});
  CHECK(holm_rejections({0.02, 0.02, 0.02}, 0.05) == std::vector{false, false, false});
  CHECK(holm_rejections({}, 0.05).empty());
}

}  // namespace bootsift

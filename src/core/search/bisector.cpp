#include "core/search/bisector.hpp"

#include "core/base/error.hpp"
#include "core/search/bisectors.hpp"

namespace bootsift {

std::unique_ptr<Bisector> make_bisector(const BisectQuestion& question) {
  if (question.parents.empty() && question.options == 0) {
    throw Error("a bisection needs at least one commit or option between its ends");
  }
  if (question.is_judged_by_hand) {
    if (question.parents.empty()) {
      throw Error(
          "only commits, patches and kernels can be judged by hand: options need a benchmark or a test");
    }
    return engine::hand_bisector(question);
  }
  return question.parents.empty() ? engine::option_bisector(question) : engine::history_bisector(question);
}

}  // namespace bootsift

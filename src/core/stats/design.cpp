#include "core/stats/design.hpp"

namespace bootsift {

Design sequential_design(int cap, double margin_percent) {
  Design design{.margin_percent = margin_percent};
  for (int look = 5; look < cap; look = look == 12 ? 20 : (3 * look + 1) / 2) {
    design.looks.push_back(look);
  }
  design.looks.push_back(cap);
  design.planned_looks = design.looks.size();
  return design;
}

}  // namespace bootsift

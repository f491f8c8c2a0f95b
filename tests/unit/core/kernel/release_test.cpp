#include "core/kernel/release.hpp"

#include "test.hpp"

namespace bootsift {

TEST_CASE("releases have one flavour if they differ only in version") {
  const std::vector<Strings> flavours{
      {"6.1.0-12-amd64", "6.12.43+deb13-amd64", "6.1.0-0.deb11.5-amd64", "6.12.9+bpo-amd64",
       "6.13-rc7-amd64"},
      {"6.1.0-12-rt-amd64", "6.12.43+deb13-rt-amd64"},
      {"5.15.0-91-generic", "6.8.0-060800rc1-generic"},
      {"5.15.0-91-generic-64k"},
      {"6.5.6-300.fc39.x86_64", "6.13.0-0.rc1.20241203gitcdd30ebb1b9f.16.fc42.x86_64"},
      {"6.5.6-300.fc39.x86_64+debug"},
      {"5.14.0-362.8.1.el9_3.x86_64+rt", "5.14.0-427.el9.x86_64+rt"},
      {"6.6.1-arch1-1", "6.7.4-arch2-1"},
      {"6.1.0", "6.7.0-rc1+", "6.7.0-rc1-00012-gabcdef123456-dirty"},
      {"6.1.0-rt5", "6.6.7-rt18"}};
  for (const auto& ones : flavours) {
    for (const auto& others : flavours) {
      for (const auto& release : ones) {
        CAPTURE(release, others.front());
        CHECK((flavour_of(release) == flavour_of(others.front())) == (ones == others));
      }
    }
  }
}

TEST_CASE("a release's upstream tag") {
  CHECK(upstream_tag("6.12.0-3-amd64") == "v6.12");
  CHECK(upstream_tag("6.12.43+deb13-amd64") == "v6.12.43");
  CHECK(upstream_tag("6.13.0-rc2+") == "v6.13-rc2");
  CHECK(upstream_tag("6.13.0-0.rc2.22.fc42.x86_64") == "v6.13-rc2");
  CHECK(upstream_tag("6.8.0-060800rc1-generic") == "v6.8-rc1");
  for (const char* other : {"", "bzImage-2", "2/5 mm: a patch", "6.7.0-rc1-00012-gabcdef123456",
                            "6.13.0-0.rc0.20241119git158f238aa69d.2.fc42", "6.7.0-rc1-next-20231120"}) {
    CAPTURE(other);
    CHECK_FALSE(upstream_tag(other));
  }
}

}  // namespace bootsift

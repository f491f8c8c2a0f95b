#include "core/kernel/package.hpp"

#include "core/base/error.hpp"
#include "core/kernel/image_traits.hpp"
#include "test.hpp"

using namespace bootsift;

namespace {

KernelContents image_package(const std::string& path, const std::string& version = "1") {
  return {.paths = {path}, .release = "6.8.0", .version = version, .image = "boot/vmlinuz-6.8.0"};
}

KernelContents modules_package(const std::string& path, const std::string& version = "1") {
  return {.paths = {path}, .release = "6.8.0", .version = version, .modules = {"kernel/dummy"}};
}

std::vector<Strings> groups_of(const std::vector<KernelContents>& packages) {
  std::vector<Strings> groups;
  for (const auto& kernel : group_packages(packages)) {
    groups.push_back(kernel.paths);
  }
  return groups;
}

}  // namespace

TEST_CASE("only a kernel's own places in a package count") {
  using Kind = PackageFile::Kind;
  for (const char* const path : {"boot/vmlinuz-6.8.0", "top/boot/vmlinuz-6.8.0", "lib/modules/6.8.0/vmlinuz",
                                 "usr/lib/modules/6.8.0/vmlinuz"}) {
    CHECK(classify_package_file(path).kind == Kind::image);
    CHECK(classify_package_file(path).release == "6.8.0");
  }
  for (const char* const path :
       {"", "usr", "boot/vmlinux-6.8.0", "boot/.vmlinuz-6.8.0.hmac", "boot/vmlinuz-6.8.0.sig",
        "usr/lib/debug/lib/modules/6.8.0/kernel/a.ko", "usr/lib/modules/6.8.0/build/vmlinuz"}) {
    CHECK(classify_package_file(path).kind == Kind::other);
  }
  CHECK(classify_package_file("usr/lib/modules/6.8.0/kernel/a.ko.zst").among_modules == "kernel/a.ko.zst");
}

TEST_CASE("a signed and an unsigned image share their modules") {
  CHECK(
      groups_of({image_package("/d/signed", "1+1"), modules_package("/d/m"), image_package("/d/unsigned")}) ==
      std::vector<Strings>{{"/d/signed", "/d/m"}, {"/d/unsigned", "/d/m"}});
}

TEST_CASE("builds of one release and version are kept apart by their folders") {
  CHECK(groups_of({image_package("/a/i"), modules_package("/a/m"), image_package("/b/i"),
                   modules_package("/b/m")}) == std::vector<Strings>{{"/a/i", "/a/m"}, {"/b/i", "/b/m"}});
}

TEST_CASE("modules are never given to an image by a guess") {
  CHECK_THROWS_AS(groups_of({image_package("/d/i", "1"), modules_package("/d/m", "2")}), InputError);
  CHECK_THROWS_AS(groups_of({image_package("/d/i"), modules_package("/d/m"), modules_package("/d/n")}),
                  InputError);
}

TEST_CASE("an architecture fits the names that uname has for it") {
  CHECK(fits_architecture("i386", "i686"));
  CHECK(fits_architecture("arm", "armv7l"));
  CHECK(fits_architecture("", "x86_64"));
  CHECK_FALSE(fits_architecture("i386", "x86_64"));
  CHECK_FALSE(fits_architecture("arm", "aarch64"));
}

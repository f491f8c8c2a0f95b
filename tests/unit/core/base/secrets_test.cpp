#include "core/base/secrets.hpp"

#include "test.hpp"

using namespace bootsift;

TEST_CASE("passwords are masked wherever a command line holds them") {
  const std::map<std::string, std::string> cases{
      {"ro rd.iscsi.in.password=a,b quiet", "ro rd.iscsi.in.password=*** quiet"},
      {R"(cifspass="a b" ro)", "cifspass=*** ro"},
      {R"("inst.vncpassword=a b" ro)", R"("inst.vncpassword=*** ro)"},
      {"systemd.setenv=API_KEY=a", "systemd.setenv=API_KEY=***"},
      {"systemd.set_credential=root:a", "systemd.set_credential=***"},
      {"netroot=iscsi:u:p@ss:ru:rp@host::::iqn", "netroot=iscsi:u:***@host::::iqn"},
      {"root=cifs://u:p@host/share ro", "root=cifs://u:***@host/share ro"},
      {R"(dm-mod.create="r,,,rw,0 8 crypt aes 00ff 0 /dev/sda 0" ro)", "dm-mod.create=*** ro"}};
  for (const auto& [line, masked] : cases) {
    CHECK(mask_secrets(line) == masked);
  }
}

TEST_CASE("flags that only sound like passwords are left alone") {
  for (const char* const line :
       {"spec_store_bypass_disable=on", "iommu.passthrough=1", "rd.vconsole.keymap=de",
        "netroot=iscsi:@host::::iqn", "inst.repo=http://host:80/os", "a = b", "="}) {
    CHECK(mask_secrets(line) == line);
  }
}

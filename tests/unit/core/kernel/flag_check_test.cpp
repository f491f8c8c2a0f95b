#include "core/kernel/flag_check.hpp"

#include "test.hpp"

using namespace bootsift;

namespace {

void check_refused(const std::string& flags, const std::string& reason, const char* machine = "x86_64") {
  for (const auto& word : parse_words(flags)) {
    CAPTURE(word);
    CHECK_THAT(flag_fault(word, machine).value_or("accepted"), has_text(reason));
  }
}

void check_accepted(const std::string& flags, const char* machine = "x86_64") {
  for (const auto& word : parse_words(flags)) {
    CHECK(flag_fault(word, machine).value_or("").empty());
  }
}

}  // namespace

TEST_CASE("each mitigation has its own grammar") {
  check_accepted(
      "mitigations=,no_cross_thread mitigations=auto,nosmt,no_guest_host,no_guest_guest "
      "mitigations=off,no_user_user spectre_v2=eibrs,lfence spectre_v2_user=seccomp,ibpb l1tf=full,force "
      "retbleed=unret,nosmt,force retbleed=nosmt spectre_bhi=vmexit tsa=vm srbds=off l1d_flush=on "
      "vmscape=ibpb "
      "gather_data_sampling=force spec_rstack_overflow=safe-ret reg_file_data_sampling=on nosmt nosmt=force "
      "indirect_target_selection=stuff kvm.nx_huge_pages=never kvm-intel.vmentry_l1d_flush=cond "
      "kvm.mitigate_smt_rsb transparent_hugepage_shmem=advise");
  check_refused(
      "mitigations=no_cross_thread mitigations=auto,no_user_user,nosmt mitigations=auto,off mitigations=on "
      "spectre_v2=lfence spectre_v2=lfence,retpoline spectre_v2_user=ibpb l1tf=force l1tf=full,nosmt "
      "mds=nosmt "
      "tsx_async_abort=on mmio_stale_data=nosmt,full retbleed=on retbleed=,off spectre_bhi=auto tsa=0 "
      "srbds=on "
      "gather_data_sampling=on spec_rstack_overflow=safe_ret reg_file_data_sampling=full l1d_flush=1 "
      "indirect_target_selection=auto vmscape=of kvm.nx_huge_pages=always kvm-intel.vmentry_l1d_flush=off "
      "spec_store_bypass_disable=prctl,seccomp mitigations=off,nokaslr",
      "It takes");
  check_refused("mitigations mitigations= tsa sysctl.vm.swappiness sysctl.vm.swappiness=", "has no value");
  check_refused("nosmt=0 nopti=1 nospectre_v2=off", "alone");
  check_refused("srso=off TSA=off mitigation=off", "Did you mean");
}

TEST_CASE("a mitigation of another architecture does nothing") {
  check_refused("ssbd=force-off kpti=0", "nothing on x86");
  check_refused("mds=off spectre_v2=off", "nothing on arm64", "aarch64");
  check_refused("ssbd=off", "It takes", "aarch64");
  check_accepted("ssbd=force-off nospectre_v2 nospectre_bhb mitigations=off", "aarch64");
}

TEST_CASE("a boot must reach the service") {
  check_refused(
      "init=/bin/bash init=/usr/bin/zsh init=sh init= rdinit=/bin/sh rd.break rd.break=pre-mount break "
      "break=top single s S 1 emergency rescue rd.emergency systemd.unit=rescue.target "
      "systemd.unit=basic.target systemd.unit=runlevel1.target rd.systemd.unit=emergency.target "
      "systemd.mask=bootsift systemd.mask=bootsift.service systemd.mask=multi-user.target "
      "systemd.confirm_spawn systemd.confirm-spawn=yes systemd.run=/bin/true kgdbwait",
      "never reaches");
  check_accepted(
      "init=/lib/systemd/systemd init=/sbin/openrc-init rdinit=/init 3 systemd.unit=multi-user.target "
      "systemd.unit=runlevel5.target systemd.mask=tuned.service systemd.confirm_spawn=0 systemd.debug_shell");
}

TEST_CASE("a trial must be able to get home") {
  check_refused(
      "panic=0 panic=0x0 panic panic=soon sysctl.kernel.panic=0 sysctl/kernel/panic_on_oops=0 "
      "softlockup_panic=0 nmi_watchdog=nopanic rd.shell rd.emergency=halt rd.timeout=0 systemd.crash_shell "
      "systemd.crash_reboot=no systemd.crash_action=freeze systemd.mask=bootsift-guard.timer "
      "systemd.mask=reboot.target",
      "waiting for a person");
  check_refused("bootsift.off bootsift.trial=1", "bootsift's own");
  check_refused("systemd.volatile=overlay", "cannot keep");
  check_accepted("panic=-1 sysctl.kernel.panic=5 rd.shell=0 rd.emergency=reboot nowatchdog nmi_watchdog=0");
}

TEST_CASE("commas belong in values, and not between flags") {
  check_refused(
      "nosmt,nokaslr nosmt, , nosmt;nokaslr quiet,pti=off isolcpus=1, isolcpus=1,nosmt audit=0,foo "
      "intel_iommu=on,iommu=pt iommu=pt,sysctl.vm.swappiness=1 rcu_nocbs=1,mitigations=off",
      "only spaces");
  check_accepted(
      "isolcpus=nohz,domain,1-3,5 console=ttyS0,115200n8 pci=realloc,hpmemsize=1M clearcpuid=smap,pti "
      "rootflags=subvol=@,quiet modprobe.blacklist=a,b intel_iommu=on,sm_on hugepages=0:1,1:2 "
      "tsc=reliable,nowatchdog crashkernel=1G,high");
}

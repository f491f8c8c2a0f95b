#include "core/kernel/kconfig_needs.hpp"
#include "core/kernel/kconfig_obedience.hpp"
#include "core/kernel/kconfig_search.hpp"
#include "test.hpp"

using namespace bootsift;

namespace {

const KconfigRules& sample_rules() {
  static const KconfigRules rules = read_kconfig_rules(
      {{"Kconfig", R"(
source "arch/$(SRCARCH)/Kconfig"
config EXPERT
	bool "Expert"
	help
	  depends on NOTHING

	  config IN_HELP
	default y
choice
	prompt "Timer"
config HZ_100
	bool "100"
config HZ_250
	bool "250"
endchoice
config HZ
	int
config FUTEX
	bool "Futexes" if EXPERT # not an if ELSE
config CPUS
	int "CPUs"
	range 2 64
config NAME
	string "A # name"
menu "Network"
	depends on NET
if INET
source "net/Kconfig"
endif
endmenu
config CRC
	tristate "CRC"
config MITIGATION_PTI
	bool "PTI"
config FAST
	bool "Fast"
	default y
comment "Not an option"
	depends on NEVER
config STACK
	bool "Stack"
	depends on $(cc-option,-fstack) && (X86 || \
		ARM)
)"},
       {"net/Kconfig", "config BBR\n\ttristate \"BBR\"\n\tdepends on SCHED || !X86\n\tselect CRC if X86\n"},
       {"arch/arm/Kconfig", "config ARM\n\tdef_bool y\nconfig THUMB\n\tbool \"Thumb\"\n"},
       {"arch/x86/Kconfig", "config X86\n\tdef_bool y\n"}},
      Kconfig("CONFIG_X86=y"));
  return rules;
}

std::string complaint(const std::string& asked, const std::string& built, bool spans_revisions = false) {
  return join(
      disobeyed_lines(Kconfig("CONFIG_X86=y\n" + built), Kconfig(asked), sample_rules(), spans_revisions),
      " ");
}

std::string reason(const std::string& asked, const std::string& built) {
  return replace_all(complaint(asked, built), "'" + asked + "' did not take: ", "");
}

}  // namespace

TEST_CASE("a line laid over a kconfig goes last, where it wins its choice") {
  CHECK(with_options("# CONFIG_HZ_100 is not set\nCONFIG_HZ_250=y\n", {"CONFIG_HZ_100=y"}) ==
        "CONFIG_HZ_250=y\nCONFIG_HZ_100=y\n");
  CHECK(with_options("CONFIG_A=y\nCONFIG_B=y\n", {line_for_left_out("CONFIG_A")}) == "CONFIG_B=y\n");
}

TEST_CASE("values are compared as Kconfig reads them") {
  for (const auto& [asked, built] : Variables{{"CONFIG_A=n", "# CONFIG_A is not set"},
                                              {"# CONFIG_A is not set # slow", "# CONFIG_A is not set"},
                                              {"CONFIG_A=0X00FF", "CONFIG_A=0xff"},
                                              {"CONFIG_A=ff", "CONFIG_A=0xff"},
                                              {"CONFIG_A = y # fast", "CONFIG_A=y"},
                                              {R"(CONFIG_A="a \" # b" # c)", R"(CONFIG_A="a \" # b")"}}) {
    CHECK(plainly_obeys(Kconfig(built), Kconfig(asked)));
  }
  CHECK(!plainly_obeys(Kconfig("CONFIG_A=m"), Kconfig("CONFIG_A=y")));
  CHECK(!plainly_obeys(Kconfig("CONFIG_A=0x10"), Kconfig("CONFIG_A=16")));
}

TEST_CASE("a line from a web page is read, and a garbled one is found") {
  CHECK(with_options("#\u00a0CONFIG_A\u00a0is not  set\n#CONFIG_B is not set\n# CONFIG_C=y\n", {}) ==
        "# CONFIG_A is not set\n# CONFIG_B is not set\n");
  CHECK(!garbled_line("# CONFIG_A=y is slow\nCONFIG_B=y\n\n"));
  CHECK(garbled_line("CONFIG_B=y\nHZ_100=y\n") == "HZ_100=y");
  CHECK(garbled_line("+CONFIG_B=y\n") == "+CONFIG_B=y");
  CHECK(garbled_line("# \x1b[31mCONFIG_B\x1b[m is not set\n"));
}

TEST_CASE("help texts, comments and other architectures add no rules") {
  CHECK(!sample_rules().contains("CONFIG_IN_HELP"));
  CHECK(!sample_rules().contains("CONFIG_THUMB"));
  CHECK(sample_rules().at("CONFIG_EXPERT").has_default);
  CHECK(sample_rules().at("CONFIG_EXPERT").entries.at(0).dependencies.empty());
  CHECK(sample_rules().at("CONFIG_FAST").entries.at(0).dependencies.empty());
}

TEST_CASE("a line that did not take is given its reason") {
  CHECK(reason("CONFIG_BBR=y", "CONFIG_NET=y") ==
        "it depends on INET (but CONFIG_INET=n) and on SCHED || !X86 (but CONFIG_SCHED=n, CONFIG_X86=y).");
  CHECK(reason("CONFIG_BBR=y", "CONFIG_NET=y\nCONFIG_INET=m\nCONFIG_SCHED=y\nCONFIG_BBR=m") ==
        "it depends on INET (but CONFIG_INET=m).");
  CHECK(reason("CONFIG_CRC=n", "CONFIG_BBR=m\nCONFIG_CRC=m") == "it is selected by CONFIG_BBR.");
  CHECK(reason("CONFIG_CRC=m", "CONFIG_CRC=y") == "a module needs CONFIG_MODULES=y.");
  CHECK(reason("CONFIG_HZ=100", "CONFIG_HZ=250") == "it has no prompt, so only other options set it.");
  CHECK(reason("CONFIG_FUTEX=n", "CONFIG_FUTEX=y") ==
        "it has a prompt only with EXPERT (but CONFIG_EXPERT=n).");
  CHECK(reason("CONFIG_HZ_250=n", "CONFIG_HZ_250=y") ==
        "it is part of a choice, so set another to y: CONFIG_HZ_100.");
  CHECK(reason("CONFIG_CPUS=99", "CONFIG_CPUS=64") ==
        "its range is 2 to 64, and it came out as CONFIG_CPUS=64.");
  CHECK(reason("CONFIG_NAME=box", "CONFIG_NAME=\"\"") == "it takes a string in double quotes.");
  CHECK(reason("CONFIG_FAST=m", "CONFIG_FAST=y") == "it can only be y or n.");
  CHECK(reason("CONFIG_STACK=y", "") == "it depends on the toolchain passing $(cc-option,-fstack).");
  CHECK(reason("CONFIG_FUTX=y", "") == "this revision has no such option. Did you mean 'CONFIG_FUTEX'?");
}

TEST_CASE("an option that is turned off must exist, under one of the names given") {
  const std::string off = "# CONFIG_PTI is not set";
  CHECK(reason(off, "CONFIG_MITIGATION_PTI=y") ==
        "this revision has no such option. Did you mean 'CONFIG_MITIGATION_PTI'?");
  CHECK(complaint(off + "\nCONFIG_MITIGATION_PTI=n", "# CONFIG_MITIGATION_PTI is not set").empty());
  CHECK(complaint("# CONFIG_BBR is not set", "").empty());
  // A bisection may reach back before an option, but must not lose one to its new name.
  CHECK(complaint(off, "", true).empty());
  CHECK(!complaint(off, "CONFIG_MITIGATION_PTI=y", true).empty());
}

TEST_CASE("the later of two lines for a choice replaces the earlier") {
  CHECK(complaint("CONFIG_HZ_250=y\nCONFIG_HZ_100=y", "CONFIG_HZ_100=y\n# CONFIG_HZ_250 is not set").empty());
}

TEST_CASE("a bisection has one line for a choice, and none for what follows from others") {
  CHECK(options_to_search("# CONFIG_HZ_100 is not set\nCONFIG_HZ_250=y\nCONFIG_HZ=250",
                          "CONFIG_HZ_100=y\n# CONFIG_HZ_250 is not set\nCONFIG_HZ=100", sample_rules(),
                          true) == Strings{"CONFIG_HZ_100=y"});
}

TEST_CASE("an absent option differs from one that is off only if it has a default") {
  const std::string off = "# CONFIG_FAST is not set\n# CONFIG_CRC is not set";
  CHECK(options_to_search("", off, sample_rules(), true) == Strings{"# CONFIG_FAST is not set"});
  CHECK(options_to_search(off, "", sample_rules(), false) == Strings{"# CONFIG_FAST is left out"});
  CHECK(options_to_search(off, "", sample_rules(), true).empty());
  CHECK(options_to_search("CONFIG_FAST=y", "", sample_rules(), true) == Strings{"# CONFIG_FAST is not set"});
}

TEST_CASE("trimming keeps what an asked-for option rests on") {
  const Kconfig full(
      "CONFIG_INET=m\nCONFIG_BBR=m\nCONFIG_XFS=m\nCONFIG_SOUND=m\nCONFIG_DEBUG_INFO=y\nCONFIG_DEBUG_INFO_BTF="
      "y");
  const Kconfig local("CONFIG_XFS=m");
  CHECK(trimming_lines(full, local, Kconfig("CONFIG_BBR=m"), sample_rules(), true) ==
        Strings{"# CONFIG_SOUND is not set"});
  const Strings lines = trimming_lines(full, local, Kconfig(""), sample_rules(), false);
  CHECK(is_one_of("# CONFIG_INET is not set", lines));
  CHECK(is_one_of("# CONFIG_DEBUG_INFO is not set", lines));
}

TEST_CASE("the tools that a build needs follow its choices and its trimming") {
  const auto tools = [](const Strings& options, const std::optional<InUse>& trimmed_to) {
    Strings programs;
    for (const auto& tool :
         build_needs("CONFIG_KERNEL_XZ=y\nCONFIG_DEBUG_INFO_BTF=y", options, trimmed_to).tools) {
      programs.push_back(tool.program);
    }
    return join(programs, " ");
  };
  CHECK(tools({}, std::nullopt) == "pahole xz");
  CHECK(tools({"CONFIG_KERNEL_LZ4=y", "CONFIG_DEBUG_INFO_NONE=y"}, std::nullopt) == "lz4");
  CHECK(tools({}, InUse{}) == "xz");
  CHECK(tools({}, InUse{.btf = true}) == "pahole xz");
  CHECK(tools({"CONFIG_SCHED_CLASS_EXT=y"}, InUse{}) == "pahole xz");
}

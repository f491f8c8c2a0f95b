#include "machine/kbuild/make.hpp"

#include "core/kernel/build_inputs.hpp"

namespace bootsift {
namespace {

std::string value_in(const Variables& env, const std::string& name) {
  const auto found = env.find(name);
  return found == env.end() ? "" : found->second;
}

/// LLVM is 1, a directory that ends in "/", or a suffix such as "-19".
std::string tool_for(const Variables& env, const std::string& name, const std::string& gnu,
                     const std::string& llvm) {
  const std::string choice = value_in(env, "LLVM");
  if (!value_in(env, name).empty()) {
    return env.at(name);
  }
  if (choice.empty()) {
    return value_in(env, "CROSS_COMPILE") + gnu;
  }
  if (choice.ends_with('/')) {
    return choice + llvm;
  }
  return choice.starts_with('-') ? llvm + choice : llvm;
}

/// A wrapper script can change without its version doing so. A missing tool is for make to complain of.
constexpr std::string_view describe_tools = R"sh(for tool in "$BOOTSIFT_COMPILER" "$BOOTSIFT_LINKER" \
    "${CROSS_COMPILE:-}as" "${PAHOLE:-pahole}" "${RUSTC:-rustc}"; do
  $tool --version 2>/dev/null | head -n 1
  for word in $tool; do
    file=$(command -v -- "$word") && [ -f "$file" ] && cksum <"$file"
  done 2>/dev/null
done
if command -v ccache >/dev/null; then echo with-ccache; else echo without-ccache; fi)sh";

/// .config has just been written, for which Kbuild would read every Kconfig file again. If it is that
/// of the last build, and that build was whole, it gets its old time back.
constexpr std::string_view compile_kernel = R"sh((cd "$BOOTSIFT_OBJECTS"
if cmp -s .config ../built.config && cmp -s include/config/auto.conf ../built.auto.conf; then
  touch -r ../built.config .config
fi
rm -f ../built.config)
@MAKE@)sh";

constexpr std::string_view collect_kernel = R"sh(set -e
(cd "$BOOTSIFT_OBJECTS"
[ ! -e include/config/auto.conf ] || cp include/config/auto.conf ../built.auto.conf
cp -p .config ../built.config)
names=$(@IMAGE_NAME_AND_RELEASE@ | tail -n 2)
cp "$BOOTSIFT_OBJECTS/$(echo "$names" | head -n 1)" "$BOOTSIFT_OUT/vmlinuz"
cp "$BOOTSIFT_OBJECTS/.config" "$BOOTSIFT_OUT/config"
echo "$names" | tail -n 1 >"$BOOTSIFT_OUT/release")sh";

/// Prints "recorded" if there are .cmd files at all, and then their words that hold one of the names.
constexpr std::string_view search_records = R"sh(cd "$BOOTSIFT_OBJECTS"
find . -name '.*.o.cmd' | head -n 1 | sed 's/.*/recorded/'
find . -name '.*.cmd' -exec grep -hF -f ../names {} + | tr ' \t' '\n\n' | grep -F -f ../names | sort -u)sh";

}  // namespace

std::string compiler_for(const Variables& env) { return tool_for(env, "CC", "gcc", "clang"); }
std::string linker_for(const Variables& env) { return tool_for(env, "LD", "ld", "ld.lld"); }

Make::Make(Workplace& workplace, const Variables& env) : workplace_(workplace) {
  Variables& variables = workplace_.variables;
  variables.insert({{"KBUILD_BUILD_TIMESTAMP", "Sat Jan  1 00:00:00 UTC 2000"},
                    {"KBUILD_BUILD_USER", "bootsift"},
                    {"KBUILD_BUILD_HOST", "bootsift"},
                    {"KBUILD_BUILD_VERSION", "1"},
                    {"BOOTSIFT_COMPILER", compiler_for(env)},
                    {"BOOTSIFT_LINKER", linker_for(env)}});
  workplace_.run_step("looking at the toolchain", fmt::format("({}) >../toolchain", describe_tools));
  Strings lines = split(workplace_.read("toolchain"), "\n");
  const bool adds_ccache = lines.back() == "with-ccache" && !contains(compiler_for(env), "ccache");
  lines.pop_back();
  toolchain_ = join(lines, "\n");
  if (adds_ccache) {
    tool_arguments_ = R"( CC="ccache $BOOTSIFT_COMPILER")";
  }
  for (const auto& name :
       split("CC LD AR NM OBJCOPY OBJDUMP READELF STRIP PAHOLE RUSTC BINDGEN HOSTCC HOSTCXX "
             "HOSTLD LLVM LLVM_IAS")) {
    if (name == "LD" && variables.contains("BOOTSIFT_LAYOUT")) {
      tool_arguments_ += R"( LD="$BOOTSIFT_LD")";
    } else if (!value_in(env, name).empty() && !(name == "CC" && adds_ccache)) {
      tool_arguments_ += fmt::format(R"( {0}="${0}")", name);
    }
  }
}

std::string Make::command(std::string_view arguments) const {
  return fmt::format(R"(make O="$BOOTSIFT_OBJECTS" LOCALVERSION="$BOOTSIFT_LOCALVERSION"{} {})",
                     tool_arguments_, arguments);
}

void Make::use(const std::string& kconfig) { workplace_.write("objects/.config", kconfig); }

std::string Make::complete(const std::string& kconfig) {
  use(kconfig);
  workplace_.run_step("configuring", command("olddefconfig"));
  return workplace_.read("objects/.config");
}

void Make::build_kernel(bool has_modules) {
  workplace_.run_step("compiling",
                      fill_template(compile_kernel, {{"MAKE", command(R"(-j"$BOOTSIFT_JOBS" all)")}}));
  workplace_.run_step(
      "collecting the kernel",
      fill_template(collect_kernel, {{"IMAGE_NAME_AND_RELEASE",
                                      command("-j1 -s --no-print-directory image_name kernelrelease")}}));
  if (has_modules) {
    workplace_.run_step(
        "installing modules",
        command(
            R"(-j"$BOOTSIFT_JOBS" INSTALL_MOD_PATH="$BOOTSIFT_OUT/modules" INSTALL_MOD_STRIP=1 modules_install)"));
  }
}

void Make::begin_layout(const std::string& seed) {
  workplace_.variables["BOOTSIFT_LAYOUT"] = seed;
  workplace_.variables["KBUILD_BUILD_VERSION"] = seed;
  workplace_.run_step("beginning layout " + seed,
                      R"(cd "$BOOTSIFT_OBJECTS" && rm -f vmlinux.o vmlinux && : >.layout)");
}

bool Make::was_padded() {
  return trim(workplace_.read("objects/.layout")) == workplace_.variables.at("BOOTSIFT_LAYOUT");
}

void Make::build_image() {
  workplace_.run_step("linking", fmt::format(R"sh(set -e
image=$({} | tail -n 1)
{}
cp "$BOOTSIFT_OBJECTS/$image" "$BOOTSIFT_OUT/vmlinuz")sh",
                                             command("-s --no-print-directory image_name"),
                                             command(R"(-j"$BOOTSIFT_JOBS" "${image##*/}")")));
}

Strings Make::files_read(const Strings& paths) {
  Strings names;
  for (const fs::path path : paths) {
    names.push_back(path.filename().string());
  }
  workplace_.write("names", join(names, "\n") + "\n");
  workplace_.run_step("looking at what the build read", fmt::format("({}) >../read", search_records));
  const Strings words = split(workplace_.read("read"), "\n");
  Strings read = paths;
  if (!words.empty() && words.front() == "recorded") {
    std::erase_if(read, [&](const std::string& path) { return !is_among_inputs(path, words); });
  }
  return read;
}

}  // namespace bootsift

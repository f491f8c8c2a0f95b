# Untried. kainjow's Mustache, which is one header, must be on the include path.
# From a checkout: rpmbuild --build-in-place -bb packaging/bootsift.spec
Name:           bootsift
Version:        0.1.0
Release:        1%{?dist}
Summary:        Measure and bisect Linux kernels over unattended reboots
License:        MIT

BuildRequires:  gcc-c++ cmake pkgconf systemd-rpm-macros
BuildRequires:  boost-devel cxxopts-devel fmt-devel json-devel libarchive-devel libcsv-devel libgit2-devel
BuildRequires:  pugixml-devel re2-devel sqlite-devel tomlplusplus-devel utf8proc-devel zlib-devel
Recommends:     perf

%description
bootsift reboots a machine through kernels and boot flags, runs benchmarks, and
reports what changed. It can bisect a slowdown to a commit, an option or a flag.

%build
%cmake -DBOOTSIFT_TESTS=OFF -DBOOTSIFT_UNIT_DIR=%{_unitdir}
%cmake_build

%install
%cmake_install

%preun
# With bootsift gone, nothing would take an armed machine home.
if [ "$1" = 0 ] && [ -d /var/lib/bootsift ]; then
    bootsift abort || exit 1
    if grep -q 'bootsift\.trial=' /proc/cmdline; then
        echo "This boot is a bootsift trial. Reboot, and then remove the package." >&2
        exit 1
    fi
fi

%files
%license LICENSE
%{_bindir}/bootsift
%{_datadir}/bootsift/
%{_datadir}/bash-completion/completions/bootsift
%{_docdir}/bootsift/
%{_mandir}/man1/bootsift.1*
%{_unitdir}/bootsift*.service

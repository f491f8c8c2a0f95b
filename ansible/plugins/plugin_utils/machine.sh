#!/bin/sh
# All that the fleet does on a machine. It arrives on standard input, so that a machine needs no Python.
# Usage: sh -s ROOT CAMPAIGN_ID ACTION [ARGUMENT...]
set -eu
umask 022
PATH=$PATH:/usr/local/sbin:/usr/sbin:/sbin

root=$1
campaign_id=$2
shift 2
top=$root/var/lib/bootsift-fleet
campaign=$top/$campaign_id
portable=$root/opt/bootsift
link=$root/usr/local/bin/bootsift

# machine.py knows this exit status.
refuse() {
    printf '%s\n' "$*" >&2
    exit 77
}

find_binary() {
    for binary in "$link" "$root/usr/bin/bootsift" "$portable/bin/bootsift"; do
        [ ! -x "$binary" ] || return 0
    done
    binary=
}

bootsift() {
    [ -n "$binary" ] || refuse "bootsift is not installed. Name a tarball or a .deb in bootsift_package."
    "$binary" ${root:+--root "$root"} "$@" 9>&-
}

open_lock() {
    command -v flock >/dev/null || refuse "there is no flock. Install util-linux."
    mkdir -p "${top%/*}"
    [ -d "$top" ] || mkdir -m 711 "$top"
    # Whoever can open the file can hold the lock.
    (umask 077 && : >>"$top/lock")
    exec 9>>"$top/lock"
}

take_lock() {
    open_lock
    flock 9
}

# bootsift stores the plan's directory as it creates the run, so no moment has a run that cannot be found.
campaigns_run() {
    [ -n "$campaign_id" ] || return 0
    grep -lsF "bootsift-fleet/$campaign_id/" "$root"/var/lib/bootsift/runs/*/plan.json |
        sed 's|/plan.json$||; s|.*/||' | sort -n | head -n 1
}

# Changes if someone else replaces the installed bootsift.
binary_digest() {
    cat "$binary" "$portable/lib/libbootsift" 2>/dev/null | sha256sum
}

look() {
    echo "boot_id $(cat "$root/proc/sys/kernel/random/boot_id")"
    if [ -n "$binary" ]; then
        printf 'status '
        bootsift status --json
    fi
    # After the status, or a run that is being made just now would be taken for someone else's.
    echo "run $(campaigns_run)"
    if grep -q 'bootsift\.trial=' "$root/proc/cmdline"; then echo trial; fi
    if [ -d "$campaign/plan" ]; then echo copied; fi
    if [ -e "$campaign/aborted" ]; then echo aborted; fi
}

installed_package() {
    if [ -n "$binary" ] && [ -e "$top/installed" ]; then
        read -r package_digest digest <"$top/installed"
        [ "$digest" != "$(binary_digest)" ] || echo "$package_digest"
    fi
}

install_tarball() {
    if [ -e "$link" ] && [ ! -L "$link" ]; then
        refuse "$link was installed in another way. Remove it, or leave out bootsift_package to use it."
    fi
    if [ -e "$portable" ] && [ ! -e "$portable/lib/libbootsift" ]; then
        refuse "$portable is not the portable bootsift. Move it away."
    fi
    unpacked=$root/opt/.bootsift-unpacked
    rm -rf "$unpacked"
    mkdir -p "$unpacked" "${link%/*}"
    if ! tar -xzof "$1" -C "$unpacked" || ! "$unpacked/bootsift/bin/bootsift" --version; then
        rm -rf "$unpacked"
        refuse "that tarball holds no bootsift that runs here. Give one for $(uname -m)."
    fi
    [ ! -e "$portable" ] || mv "$portable" "$unpacked/old"
    mv "$unpacked/bootsift" "$portable"
    ln -sfn "$portable/bin/bootsift" "$link"
    rm -rf "$unpacked"
}

install_deb() {
    [ -z "$root" ] || refuse "a .deb cannot be installed under bootsift_root. Give the portable tarball."
    [ ! -e "$link" ] || refuse "$link would hide the package's bootsift. Remove it."
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --reinstall --allow-downgrades --no-remove \
        --no-install-recommends -o DPkg::Lock::Timeout=300 "$1" >&2 9>&- ||
        refuse "apt could not install the package. Run apt-get update there, or give the portable tarball."
}

# FILE DIGEST
install_package() {
    take_lock
    # The controller has looked too, but that was before the upload.
    if [ -n "$binary" ] && bootsift status --json | grep -q '"seconds_left":[0-9]'; then
        refuse "a run has just been started there, so its bootsift is left alone."
    fi
    case $1 in
    *.deb) install_deb "$1" ;;
    *) install_tarball "$1" ;;
    esac
    find_binary
    sync
    echo "$2 $(binary_digest)" >"$top/installed"
}

# ARCHIVE MODE
unpack_plan() {
    take_lock
    [ ! -d "$campaign/plan" ] || return 0
    [ -d "$campaign" ] || mkdir -m "$2" "$campaign"
    rm -rf "$campaign/unpacked"
    mkdir "$campaign/unpacked"
    tar -xof "$1" -C "$campaign/unpacked"
    sync
    mv "$campaign/unpacked" "$campaign/plan"
}

# PLAN
check() {
    said=$(bootsift check "$campaign/plan/$1" 2>&1) || refuse "$said"
    printf '%s\n' "$said"
}

# PLAN. It does nothing the second time.
start() {
    take_lock
    if [ -z "$(campaigns_run)" ] && [ ! -e "$campaign/aborted" ]; then
        (umask 077 && : >"$campaign/start.log")
        # A signal would pause the run, so `start` has a session of its own. The shell in that session holds
        # the lock even if this one is killed, and keeps it from the boot service.
        code=0
        setsid sh -c '"$@" 9>&-; exit $?' sh "$binary" ${root:+--root "$root"} start --yes "$campaign/plan/$1" \
            >"$campaign/start.log" 2>&1 || code=$?
        if [ -z "$(campaigns_run)" ] && [ "$code" -le 128 ]; then
            refuse "$(cat "$campaign/start.log")"
        fi
    fi
    look
}

abort() {
    if [ -d "$top" ]; then
        # A controller that is still at work must not start its later batches.
        for plan in "$top"/*/plan; do
            [ ! -d "$plan" ] || : >"${plan%/*}/aborted"
        done
        # A `start` that is under way may not have made its run yet.
        open_lock
        until flock -n 9; do
            [ -z "$binary" ] || bootsift abort || true
            sleep 1
        done
    fi
    [ -z "$binary" ] || bootsift abort --reboot
    sync
}

main() {
    # What a login prints comes before this line.
    echo "bootsift-fleet answers:"
    if [ -z "$root" ] && [ "$(id -u)" != 0 ]; then
        refuse "this needs root. Log in as root, or let Ansible use sudo."
    fi
    cd /
    find_binary
    "$@"
}

main "$@" </dev/null

"""QEMU machines with real GRUB and Debian's kernels, for the demo and the tests.

Nothing here mounts anything, uses a loop device or changes how the host boots.

    tree = guest.plan_runner(plan)               # bootsift, the plan, and a script that starts it
    tree.script("/usr/bin/extra", "echo hello")  # any other files
    disk = small.create(work / "disk", tree)     # or full.create
    with Machine(disk, extra_args=["-device", "ib700"]) as machine:
        machine.console.wait_for("guest: boot")
        machine.wait_for_power_off()             # leaving the block earlier is a power cut
    guest.saved_report(disk)
"""

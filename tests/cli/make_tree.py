"""A tree whose Makefile has the targets of the kernel's, for the built-in build without its minutes."""

# Like the kernel's own, it sets CC itself, and records what each object was made from.
MAKEFILE = """\
CC = gcc
RELEASE = 7.0$(LOCALVERSION)$(if $(wildcard slow.c),-slow)
olddefconfig: ; @echo configured >> $(O)/configurations
image_name: ; @echo bzImage
kernelrelease: ; @echo $(RELEASE)
all:
\t@echo "compiled with $(CC) $(KCFLAGS)" | tee -a $(O)/compilations
\t@if [ -e broken.c ]; then echo "broken.c:1:1: error: expected ';'" >&2; exit 1; fi
\t@echo "deps_main.o := $(addprefix $(CURDIR)/,main.c sub/../main.h $(wildcard slow.c))" > $(O)/.main.o.cmd
\t@printf "kernel $(RELEASE)" > $(O)/bzImage
modules_install:
\t@mkdir -p $(INSTALL_MOD_PATH)/lib/modules/$(RELEASE)/kernel
\t@cp main.c $(INSTALL_MOD_PATH)/lib/modules/$(RELEASE)/kernel/main.ko
\t@touch $(INSTALL_MOD_PATH)/lib/modules/$(RELEASE)/modules.dep.bin
\t@ln -s $(O) $(INSTALL_MOD_PATH)/lib/modules/$(RELEASE)/build
"""


def add_makefile(machine, repo):
    """Commits it, moves the tag `good` there, and gives the machine a kconfig with modules."""
    for name, text in (("main.c", "main\n"), ("main.h", "header\n"), ("Makefile", MAKEFILE)):
        repo.commit(name, text=text)
    repo.git("tag", "-f", "good")
    machine.write("boot/config-6.12.0", "CONFIG_MODULES=y\n")


def compilations(directory):
    """The lines that `make all` wrote in any object tree below a directory."""
    files = directory.rglob("objects/compilations")
    return [line for file in files for line in file.read_text().splitlines()]

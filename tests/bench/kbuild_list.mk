# Lists what Kbuild would build in the directory $(obj) and below it, and compiles nothing. Run it where the
# .config is. Host programs, the vDSO and the boot code are left out: Kbuild has other lists for them.

src := $(obj)
list:

include .config
include $(srctree)/scripts/Kbuild.include
include $(firstword $(wildcard $(srctree)/$(obj)/Kbuild) $(srctree)/$(obj)/Makefile)
include $(srctree)/scripts/Makefile.lib

$(foreach file,$(filter %.o,$(if $(need-builtin),$(real-obj-y)) $(real-obj-m) $(lib-y)),$(info object $(file)))
$(foreach file,$(filter %.o,$(obj-m)),$(info module $(file)))

.PHONY: list $(subdir-ym)
list: $(subdir-ym)
$(subdir-ym):
	@$(MAKE) -f $(firstword $(MAKEFILE_LIST)) obj=$@ need-builtin=$(if $(filter $@/built-in.a,$(real-obj-y)),1)

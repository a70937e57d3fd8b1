# `make dist`, `make distcheck`, `make deb` and `make deb-addon`.

# The folder that gets the tarball and the package.
OUTPUT = $(abs_builddir)

DIST_NAME := streamclk-$(VERSION)
DIST_FILES = $(filter-out %.pyc,$(call files,.ci build-aux doc passes plugin runtime testsuite tools,*)) \
  $(notdir $(wildcard $(addprefix $(srcdir)/,.clang-format .clang-tidy .shellcheckrc COPYING \
    LICENSE Makefile.in README.md configure configure.ac quickstart)))

.PHONY: dist distcheck deb deb-addon

dist:
	@printf '%s\n' $(DIST_FILES) | tar -C $(srcdir) -T - -czf '$(OUTPUT)/$(DIST_NAME).tar.gz' \
	  --transform 's|^|$(DIST_NAME)/|' --owner=0 --group=0 --numeric-owner
	@echo 'Wrote $(DIST_NAME).tar.gz'

distcheck: dist
	+@CC='$(CC)' CFLAGS='$(CFLAGS)' CXXFLAGS='$(CXXFLAGS)' MAKE='$(MAKE)' \
	  $(SHELL) $(srcdir)/build-aux/distcheck.sh '$(OUTPUT)/$(DIST_NAME).tar.gz'

deb deb-addon: all
	+@CC='$(CC)' MAKE='$(MAKE)' GCC_PLUGIN_DIR='$(GCC_PLUGIN_DIR)' \
	  $(SHELL) $(srcdir)/build-aux/make-deb.sh $@ $(VERSION) '$(OUTPUT)'

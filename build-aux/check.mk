# `make check` and `make bench`, which doc/testing.md describes.

# Unit tests link with all of passes/.
obj/libpasses.a: $(PASSES_OBJECTS)
	$(call say,AR) rm -f $@ && $(AR) rcs $@ $^

TEST_ENVIRONMENT = LC_ALL=C.UTF-8 GCC='$(CC)' PLUGIN='$(abs_builddir)/streamclk.so' \
  RUNTIME='$(abs_builddir)/libstreamclk.a' RUNTIME_LIBS='$(RUNTIME_LIBS)' EMULATOR='$(EMULATOR)' \
  SRCDIR='$(abs_srcdir)' BUILDDIR='$(abs_builddir)' TESTLIB='$(abs_srcdir)/testsuite/lib' \
  UNIT_CC='$(PLUGIN_CC) $(PASSES_FLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)' \
  HAVE_MPI='$(HAVE_MPI)' MPI_CFLAGS='$(MPI_CFLAGS)' MPI_LIBS='$(MPI_LIBS)' MPIEXEC='$(MPIEXEC)' \
  UNIT_LIBS='$(ISL_LIBS) -lm'

# Each .exp file is a run of its own, so that `make -j check` uses several cores. When RUNTESTFLAGS
# names .exp files, there is one run, of those alone.
SUITE_FILES := $(filter-out testsuite/lib/% testsuite/config/%,$(call files,testsuite,*.exp))
SUITES = $(if $(findstring .exp,$(RUNTESTFLAGS)),selected,$(notdir $(SUITE_FILES:.exp=)))

.PHONY: check have-runtest

have-runtest:
	@command -v runtest >/dev/null || { echo 'make check needs DejaGnu: install dejagnu'; exit 1; }

# DejaGnu looks into folders that are not named after the tool only if these two paths differ.
SITE = 'set testsuitedir {$(abs_srcdir)/testsuite}' 'set srcdir {$(abs_srcdir)/testsuite/.}'

# A failing test does not stop the other runs: the summary gives the verdict.
check-suite-%: all obj/libpasses.a have-runtest
	@echo '  TEST $*'
	@rm -rf results/$* && mkdir -p results/$* && printf '%s\n' $(SITE) >results/$*/site.exp
	@cd results/$* && env -u MAKEFLAGS -u MAKELEVEL $(TEST_ENVIRONMENT) DEJAGNU=/dev/null \
	  runtest --tool streamclk $(filter-out selected.exp,$*.exp) $(RUNTESTFLAGS) 2>&1 | \
	  grep -E '^(FAIL|ERROR|UNRESOLVED|PASS|    \|)' || true

check: $(SUITES:%=check-suite-%)
	@$(srcdir)/testsuite/lib/summary.sh $(SUITES:%=results/%/streamclk.sum)

# ---- `make bench`. BENCH picks benchmarks by name, glob or family; bench.py --help has the rest.

.PHONY: bench

BENCH_OPTIONS = --gcc='$(CC)' $(if $(SIZE),--size=$(SIZE)) $(if $(ROUNDS),--rounds=$(ROUNDS))

bench: all
ifneq ($(filter-out by-name large-graphs shared,$(or $(BENCH),all)),)
	@set -f; python3 -B $(srcdir)/testsuite/bench/bench.py $(BENCH_OPTIONS) \
	  $(filter-out by-name large-graphs shared,$(BENCH)) $(if $(BUILDS),--builds='$(BUILDS)') \
	  $(if $(CONTRACT),--contract=$(CONTRACT)) $(if $(OPTIONS),--options='$(OPTIONS)') \
	  $(if $(PLOT),--plot='$(PLOT)')
endif
ifneq ($(filter by-name,$(or $(BENCH),by-name)),)
	@python3 -B $(srcdir)/testsuite/bench/by_name.py $(BENCH_OPTIONS)
endif
ifneq ($(filter large-graphs,$(or $(BENCH),large-graphs)),)
	@python3 -B $(srcdir)/testsuite/bench/large_graphs.py $(BENCH_OPTIONS)
endif
ifneq ($(filter shared,$(or $(BENCH),shared)),)
	@$(TEST_ENVIRONMENT) $(srcdir)/testsuite/shared/bench/run.sh
endif

# ---- `make check-compilers` builds and tests for each of COMPILERS, in a folder of its own.
# By default, those are all the GCCs on the path that have plugin headers.

.PHONY: check-compilers

check-compilers:
	+@MAKE='$(MAKE)' $(SHELL) $(srcdir)/build-aux/check-compilers.sh '$(COMPILERS)' \
	  CFLAGS='$(CFLAGS)' CXXFLAGS='$(CXXFLAGS)' $(if $(WERROR),--enable-werror)

# ---- Long comparisons with plain GCC. Each goes on where it stopped, until its folder under
# results/ is removed. FIRST and COUNT choose other seeds or tests.

.PHONY: campaign-nests campaign-csmith campaign-gcc

campaign-nests: COUNT = 20000
campaign-nests: CAMPAIGN_FLAGS = --min-share=90
campaign-csmith: COUNT = 2000
campaign-gcc: COUNT = 100000
campaign-gcc: CAMPAIGN_FLAGS = --gcc-testsuite='$(GCC_TESTSUITE)'

campaign-nests campaign-csmith campaign-gcc: campaign-%: all
	@EMULATOR='$(EMULATOR)' python3 -B $(srcdir)/testsuite/campaigns/campaign.py $* --gcc='$(CC)' \
	  --plugin=streamclk.so --results=results/$@ --count=$(COUNT) $(CAMPAIGN_FLAGS) \
	  $(if $(FIRST),--first=$(FIRST)) $(if $(JOBS),--jobs=$(JOBS)) \
	  $(if $(OPTIONS),--options='$(OPTIONS)')

# ---- What `auto` does to a package that has been built. COMMANDS is its compile_commands.json.

.PHONY: campaign-package

campaign-package: all
	@python3 -B $(srcdir)/testsuite/campaigns/package.py '$(COMMANDS)' --plugin=streamclk.so \
	  $(if $(ROUNDS),--rounds=$(ROUNDS))

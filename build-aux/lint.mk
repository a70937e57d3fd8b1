# `make lint` checks the format of all sources and runs the linters on them; `make format` mends the
# format. FILES='a.c b.sh', relative to the top of the source tree, limits either to those files.

# Versions of clang-format disagree in small ways. The sources follow this one.
CLANG_VERSION = 14
clang_tool = $(shell command -v $(1)-$(CLANG_VERSION) || echo $(1))
CLANG_FORMAT = $(call clang_tool,clang-format)
CLANG_TIDY = $(call clang_tool,clang-tidy)

FILES = $(call files,build-aux plugin passes runtime testsuite tools doc,*) quickstart .ci/run
C_FILES = $(filter %.c %.cc %.h,$(FILES))
SHELL_FILES = $(filter %.sh quickstart .ci/run,$(FILES))
PYTHON_FILES = $(filter %.py,$(FILES))

# Clang cannot parse the stream language, which needs the plugin, nor a test of bad input.
UNPARSABLE = $(shell cd '$(srcdir)' && \
  grep -lE 'include <streamclk[./]|sclk_(kernel|node|stream)\>|dg-error|not for clang' /dev/null \
  $(filter testsuite/% doc/%,$(filter-out testsuite/unit/%,$(C_FILES))))
TIDY_FILES = $(filter-out %.h $(UNPARSABLE) $(if $(filter no,$(HAVE_MPI)),runtime/shared/%),$(C_FILES))

# The analyser's default budget of paths would triple the time for little gain.
TIDY_FLAGS = -I. -Wno-unknown-warning-option \
  -Xclang -analyzer-config -Xclang max-nodes=15000,mode=shallow
tidy/plugin/% tidy/passes/%: LANGUAGE_FLAGS = $(PASSES_FLAGS)
tidy/plugin/%.cc: LANGUAGE_FLAGS = $(PLUGIN_FLAGS)
tidy/runtime/%: LANGUAGE_FLAGS = $(RUNTIME_FLAGS) -Iruntime/include
tidy/tools/%: LANGUAGE_FLAGS = $(TOOL_FLAGS) -Iruntime/include
tidy/runtime/shared/%: LANGUAGE_FLAGS = $(RUNTIME_FLAGS) -Iruntime/include $(MPI_SYSTEM_FLAGS)
tidy/testsuite/% tidy/doc/%: LANGUAGE_FLAGS = -w -Iruntime/include $(ISL_CPPFLAGS)

.PHONY: lint lint-format lint-types lint-tidy lint-shell lint-python format FORCE

lint: lint-format lint-types lint-shell lint-python lint-tidy

lint-format:
	@echo '  LINT clang-format'
	@cd '$(srcdir)' && $(CLANG_FORMAT) --dry-run -Werror $(C_FILES) </dev/null || { \
	  $(CLANG_FORMAT) --version | grep -qv 'version $(CLANG_VERSION)\.' && \
	  echo 'Not counted as failures, as this is not clang-format $(CLANG_VERSION).'; }

format:
	@cd '$(srcdir)' && $(CLANG_FORMAT) -i $(C_FILES)

# C++ takes two types of one name for the same type, and the linker then merges their templates.
lint-types:
	@! grep -rhoE '^(struct|class|enum) \w+ [{:]' '$(srcdir)/plugin' --include='*.cc' --include='*.h' | \
	  cut -d' ' -f2 | sort | uniq -d | sed 's/^/error: two types in plugin\/ are called /' | grep .

lint-shell:
	@echo '  LINT shellcheck'
	@cd '$(srcdir)' && $(if $(SHELL_FILES),shellcheck $(SHELL_FILES),true)

lint-python:
	@echo '  LINT pyflakes, mypy'
	@cd '$(srcdir)' && for file in $(PYTHON_FILES); do \
	  pyflakes3 $$file && mypy --strict --ignore-missing-imports --no-error-summary \
	    --cache-dir '$(abs_builddir)/obj/mypy' $$file || exit; \
	done

lint-tidy:
	@echo '  LINT clang-tidy'
	@$(if $(TIDY_FILES),$(MAKE) --no-print-directory -k $(TIDY_FILES:%=tidy/%))

tidy/%: FORCE
	@cd '$(srcdir)' && output=$$($(CLANG_TIDY) --quiet $* -- $(TIDY_FLAGS) $(LANGUAGE_FLAGS) 2>&1) || \
	  { printf '%s\n' "$$output"; exit 1; }

# The library for shared streams, which is built only where configure found MPI.

MPI_OBJECTS := $(patsubst %.c,obj/%.o,$(call files,runtime/shared,*.c))
MPI_SONAME := libstreamclk-mpi.so.0
MPI_SYSTEM_FLAGS = $(patsubst -I%,-isystem %,$(MPI_CFLAGS))

ifeq ($(HAVE_MPI),yes)
all: libstreamclk-mpi.a libstreamclk-mpi.so
endif

$(MPI_OBJECTS): obj/%.o: $(srcdir)/%.c
	$(call say,CC) $(CC) $(RUNTIME_FLAGS) $(MPI_SYSTEM_FLAGS) $(CPPFLAGS) $(CFLAGS) \
	  -ffp-contract=off -MMD -MP -c -o $@ $<

libstreamclk-mpi.a: $(MPI_OBJECTS)
	$(call say,AR) rm -f $@ && $(AR) rcs $@ $^

# The runtime's hidden functions, which keep no state, come from its archive. The library stays
# loaded, because MPI and `exit` call it back.
$(MPI_SONAME): $(MPI_OBJECTS) $(SONAME) libstreamclk.a
	$(call say,LINK) $(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-soname,$@,-z,nodelete,-z,defs \
	  -Wl,-rpath,'$$ORIGIN' -o $@ $^ -Wl,--as-needed $(MPI_LIBS) $(RUNTIME_LIBS) -pthread

libstreamclk-mpi.so: $(MPI_SONAME)
	$(call say,LN) ln -sf $< $@

-include $(MPI_OBJECTS:.o=.d)

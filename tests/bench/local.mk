# make bench NVBANDWIDTH=/path/to/nvbandwidth: measures an NVIDIA GPU, and prints how it meets the targets.
NVCC = nvcc
GFORTRAN = gfortran
EXTRA_DIST += tests/bench/page.jq tests/bench/prediction tests/bench/reference.cu tests/bench/run
EXTRA_DIST += tests/bench/common.jq tests/bench/judge tests/bench/targets.jq tests/bench/windows.json
CLEANFILES += tests/bench/reference

tests/bench/reference: $(srcdir)/tests/bench/reference.cu
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) -O3 -arch=native -o $@ $(srcdir)/tests/bench/reference.cu

EXTRA_DIST += tests/bench/profile/frameworks.py tests/bench/profile/run tests/bench/profile/workloads.cu
WATCHED = tests/bench/profile/solver tests/bench/profile/rules tests/bench/profile/fortran \
	tests/bench/profile/workloads
CLEANFILES += $(WATCHED)
WATCHED_FLAGS = -g -O2 $(OPENMP_CFLAGS) $(OFFLOAD_FLAGS) $(OFFLOAD_LDFLAGS)

tests/bench/profile/solver: $(srcdir)/tests/profile/solver.c
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) $(WATCHED_FLAGS) -o $@ $(srcdir)/tests/profile/solver.c

tests/bench/profile/rules: $(srcdir)/tests/profile/rules.c
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) $(WATCHED_FLAGS) -o $@ $(srcdir)/tests/profile/rules.c

tests/bench/profile/fortran: $(srcdir)/tests/profile/rules.f90
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GFORTRAN) $(WATCHED_FLAGS) -o $@ $(srcdir)/tests/profile/rules.f90

tests/bench/profile/workloads: $(srcdir)/tests/bench/profile/workloads.cu
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(NVCC) -g -O2 -arch=native -o $@ $(srcdir)/tests/bench/profile/workloads.cu

# This part needs gfortran, PyTorch, CuPy and JAX, and no nvbandwidth.
.PHONY: bench bench-profile
bench-profile: apertest$(EXEEXT) libapertest-watch.so $(WATCHED)
	$(MKDIR_P) tests/bench/runs
	$(srcdir)/tests/bench/profile/run ./apertest$(EXEEXT) tests/bench/profile tests/bench/runs/profile

bench: apertest$(EXEEXT)
	@test -n '$(NVBANDWIDTH)' || { echo 'usage: make bench NVBANDWIDTH=/path/to/nvbandwidth' >&2; exit 2; }
	$(MAKE) $(AM_MAKEFLAGS) tests/bench/reference
	$(srcdir)/tests/bench/run ./apertest$(EXEEXT) '$(NVBANDWIDTH)' tests/bench/reference tests/bench/runs
	$(MAKE) $(AM_MAKEFLAGS) bench-profile

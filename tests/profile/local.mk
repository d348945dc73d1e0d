EXTRA_DIST += tests/profile/cases.h tests/profile/client.c tests/profile/client.py
EXTRA_DIST += tests/profile/discrete.c
EXTRA_DIST += tests/profile/level_zero.c tests/profile/opencl.c tests/profile/plugin.c
EXTRA_DIST += tests/profile/programs.sh tests/profile/rules.c tests/profile/rules.f90
EXTRA_DIST += tests/profile/shim.c tests/profile/solver.c tests/profile/solver.json tests/profile/tool.c
EXTRA_DIST += tests/profile/viennacl.cpp tests/profile/vulkan.c
SCRIPT_TESTS += tests/profile/llvm.sh
SCRIPT_TESTS += tests/profile/memory.sh
SCRIPT_TESTS += tests/profile/modelled.sh
SCRIPT_TESTS += tests/profile/predict.sh
SCRIPT_TESTS += tests/profile/program.sh
if WITH_CUDA
SCRIPT_TESTS += tests/profile/cuda.sh
endif
if WITH_LEVEL_ZERO
SCRIPT_TESTS += tests/profile/level_zero.sh
endif
if WITH_OPENCL
SCRIPT_TESTS += tests/profile/opencl.sh
endif
if WITH_VULKAN
SCRIPT_TESTS += tests/profile/vulkan.sh
endif

UNIT_TESTS += tests/profile/judging-test
tests_profile_judging_test_SOURCES = tests/profile/judging.c
tests_profile_judging_test_LDADD = $(TEST_LIBS)

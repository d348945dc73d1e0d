#!/bin/bash
# OpenCL programs on PoCL, whose device shares the host's memory.
# shellcheck source=tests/lib.sh
. "${top_srcdir:-.}/tests/lib.sh"
# shellcheck source=tests/profile/programs.sh
. "$top_srcdir/tests/profile/programs.sh"
[[ -f /etc/OpenCL/vendors/pocl.icd ]] || skip "PoCL is not installed"
export OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd POCL_CACHE_DIR=$scratch/cache

build opencl gcc opencl.c -l:libOpenCL.so.1
watch 0 ./opencl shapes
holds '[.sites[] | [.direction, .bytes]] | sort == [["d2d", 4000], ["d2h", 3000], ["h2d", 1000], ["h2d", 5000]]'
holds 'all(.sites[]; (.seconds > 0) == (.bytes > 1000) and .dialect == "opencl") and .devices[0].shares_host_memory'
holds '.totals.peak_device_bytes == 16 * 1048576 + 5000'

watch 0 --content=all ./opencl round-trip
causes_are '["round-trip", "shared-memory-copy"]'
holds '.totals | .kernels == 20 and .saving_seconds <= 1.001 * .copy_seconds'
holds '.findings[] | select(.cause == "round-trip").count == 20'
says out CL_MEM_USE_HOST_PTR
watch 0 ./opencl zero-copy
holds '.findings == [] and .totals.copies == 0 and .totals.kernel_seconds > 0'
watch 0 --content=all ./opencl resend
holds '[.findings[] | select(.cause == "repeated-upload").count] == [19]'
holds '[.allocations[].sizes[] | select(.follows).count] == [19]'
watch 0 --content=all ./opencl polls
holds 'all(.findings[]; .text | test("send back") | not) and .totals.compared_bytes == 160 * 1048576'
watch 0 ./opencl parts
holds '.totals.peak_device_bytes == 64 * 1048576'
watch 0 ./opencl small
holds '.totals.copies == 10000 and ([.sites[].sizes[] | select(.follows).count] == [9999])'
# They have no time, yet they are no part of its ending, and are not said to cost little.
holds '.totals | .active_seconds > .allocation_seconds + 1e-6'
jq '.findings = [{cause: "small-copies", bytes: 9999}]' out >found.json
run 0 report found.json
says out 'What it could avoid'

# Mapping a buffer copies it only if it lies on a card.
watch 0 ./opencl maps
holds '.totals.copies == 0 and (.unseen[0] | test("mapped memory"))'
build discrete.so gcc discrete.c -shared -fPIC -ldl
build on-card gcc opencl.c -Wl,--no-as-needed ./discrete.so -l:libOpenCL.so.1
watch 0 ./on-card maps
holds '.totals | .d2h_bytes == 8200000 and .h2d_bytes == 4230000 and .copies == 4'
holds '.findings == [] and all(.sites[].sizes[]; .pinned == null) and (any(.unseen[]; test("mapped")) | not)'
run 0 profile ./on-card maps
says err 'it is not known whether it repeats.'
watch 0 ./on-card maps-host
holds '.totals.copies == 0 and (.unseen[0] | test("mapped memory"))'

if [[ -d /usr/include/viennacl ]] || skip_part 'ViennaCL is not installed'; then
    build viennacl g++ viennacl.cpp -O0 -w -l:libOpenCL.so.1
    watch 0 --content=all ./viennacl
    says said 'sum 20'
    holds '[.findings[] | select(.cause == "repeated-upload") | .line, .bytes / 1048576] == [16, 36]'
    holds '.totals.d2h_bytes == 4 * 1048576'
fi

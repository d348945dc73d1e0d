#!/bin/bash
# A program's own copies, priced on other cards. The solver moves 40 MiB up and 20 down, in 60 copies.
# shellcheck source=tests/lib.sh
. "${top_srcdir:-.}/tests/lib.sh"
# shellcheck source=tests/profile/programs.sh
. "$top_srcdir/tests/profile/programs.sh"
study=$top_srcdir/tests/released/0.1.0/study.json

# is KEY VALUE: within a thousandth.
is() {
    holds ".program.$1 / ($2) - 1 | fabs < 0.001"
}

build solver gcc solver.c -fopenmp -foffload=disable
run 0 profile -o slow.json ./solver slow 1 10
run 0 predict slow.json
says out 'all memory mapped, as on a Xeon Phi'
says out 'through a 256 MiB window'
says out 'direct, from pinned host memory'
says out 'kernels on another card is not predicted'
fits_terminal out

terms=(--link-gbps=20 --device-gbps=200 --copy-us=5 --format=json)
run 0 predict slow.json "${terms[@]}"
is pinned_copy_seconds '60 * (5e-6 + 1048576 / 20e9)'
is copy_seconds '60 * (5e-6 + 1048576 / 10e9)'
is copy_seconds_high '60 * (5e-6 + 1048576 / 3.3e9)'
is window_seconds '60 * (5e-6 + 1048576 / 100e9)'
holds '.program | .spilled_bytes == null and .pinned_is_known == false'
run 0 predict slow.json "${terms[@]}" --window=256K --device-memory=1536K
is window_seconds '60 * (35e-6 + 1048576 / 100e9)'
is spilled_bytes 524288
is pass_slowdown '0.75 + 0.25 * 200 / 20'

run 0 predict slow.json --card=phi-7120 --format=json
is pinned_copy_seconds '60 * (4.74e-6 + 1048576 / 6.72e9)'
holds '.program.spilled_bytes == 0'
run 0 predict "$study" slow.json --format=json
holds '[.terms[] | select(.term == "pageable_gbps").source][0] == "measured"'

# The second copy costs what the study's small updates show, whatever its probes were worth.
jq '.devices[0].results[] |= if .experiment == "latency" then
        .time_ns = if .batch > 1 then 3000 elif .path == "staged" then 25000 else 20000 end
    elif .path == "staged" then .model_latency_us = if .direction == "h2d" then 30 else 12 end
    else . end | del(.devices[].results[] | select(.path == "chunked"))' "$study" >updates.json
jq '.sites[].sizes[] |= (.bytes = .count * 8)' slow.json >tiny.json
run 0 predict tiny.json updates.json --format=json
is window_seconds '60 * 5e-6'
is pinned_copy_seconds '40 * 25e-6 + 20 * 7e-6'
jq '.sites[].sizes[].follows = true' tiny.json >runs.json
run 0 predict runs.json updates.json --format=json
is pinned_copy_seconds '60 * 3e-6'
jq 'del(.devices[].results[] | select(.experiment == "latency"))' updates.json >probes.json
run 0 predict tiny.json probes.json --format=json
is window_seconds '60 * 7e-6'

run 0 predict slow.json --card=tesla-t4 --window=auto --format=csv
says out ',268435456,'

# On its own card, only the link's part of a measured time changes.
jq '.totals += {modelled: false, link_gbps: 50, copy_seconds: 0.003} |
    .devices = [{name: "a card", ceiling_gbps: 63.015, device_gbps: 2000, memory_bytes: 1073741824}] |
    .sites[].sizes[] |= . + {pinned: true, seconds: (.count * 5e-5), exposed_seconds: 0}' slow.json >timed.json
run 0 predict timed.json --format=json
is copy_seconds 0.003
holds '.program | .exposed_window_seconds == 0 and .window_seconds > 0'
run 0 predict timed.json --link=4x16 --format=json
is copy_seconds '0.003 + 60 * 1048576 / 50e9'

jq '.devices += .devices | .totals.peak_device_bytes = 1610612736' timed.json >two.json
run 0 predict two.json
says out 'Its 1.5 GiB would fit in 2 GiB'

refuses 'one profile at most' predict slow.json slow.json
refuses 'takes no --size' predict slow.json --size=1M
refuses 'give one size' predict slow.json --window=1M,2M
run 0 profile -o idle.json true
refuses 'nothing to predict' predict idle.json

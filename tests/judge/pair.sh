#!/bin/bash
# Two runs: what counts as a change, what is paired with what, and which cause is given.
# shellcheck source=tests/judge/lib.sh
. "${top_srcdir:-.}/tests/judge/lib.sh"

# after STATUS DEVICES [OPTION...]: compares before.json with these devices, strictly, as JSON.
after() {
    save after "$2"
    run "$1" compare --strict --format=json before.json after.json "${@:3}"
}

# The link is no worse than it was, but only now is it shown to be short.
new_fault() {
    after 4 "$1"
    holds '.devices[0] | .result == "fail" and (any(.facts[]; .problem) | not)'
}

first_change_is() {
    holds ".devices[0].changes[0].change == \"$1\""
}

causes_are() {
    holds "[.devices[0].likely_causes[].cause] == $1"
}

as_text() {
    run 0 compare before.json after.json
    fits_terminal out
}

host=node
save before .
refuses 'two saved runs' compare before.json
after 0 .
holds '.mode == "pair" and (.devices[0] | .compared == 3 and all(.changes[]; .ratio == 1))'

# A steady key rate may fall by 7%: from 57 to 53.01.
after 0 'dma(rate(53.1))'
first_change_is same
after 4 'dma(rate(52.9))'
first_change_is slower
holds '[.devices[0].key_rates[] | [.kind, .direction, .change]] | .[0] == ["link", "h2d", "slower"]'
after 0 'dma(rate(52))' --tolerance=9%
after 4 'dma(rate(56.5))' --tolerance=0
after 4 'spill(rate(3600))'
holds '[.devices[0].key_rates[] | select(.problem).kind] == ["memory"]'
# Its best sample counts. One that is not steady needs twice the fall, and is in doubt until then.
after 0 'dma(rate(50) | .gbps_high = 57)'
after 1 'dma(rate(49) | .gbps_high = 51)'
says err 'too noisy to tell'
first_change_is noise
as_text
says out 'Before and after: too noisy to tell'
says out 'save three runs a side'
after 4 'dma(rate(46) | .gbps_high = 48)'
# An H200 whose host was busy for a whole run, and the same scatter with a fifth lost.
after 1 'dma(rate(42.8) | .gbps_high = 48.4)'
after 4 'dma(rate(38) | .gbps_high = 45.6)'
after 1 'dma(rate(40) | .gbps_high = 57)'
after 1 'dma(rate(14) | .gbps_low = 1 | .gbps_high = 57)'
after 4 'dma(rate(14) | del(.gbps_low, .gbps_high))'
first_change_is slower
after 0 'dma(rate(114))'
holds '.devices[0].changes[0] | .change == "faster" and .ratio == 2'

# On a host that is busy throughout, neither side shows the link: no pass, and only a large fall fails.
save before 'dma(rate(39) | .gbps_high = 45)'
after 1 'dma(rate(39) | .gbps_high = 45)'
after 1 'dma(rate(34) | .gbps_high = 36)'
holds '.devices[0].findings[0] | .cause == "slow-transfer" and .severity == "doubt"'
after 4 'dma(rate(22) | .gbps_high = 24)'
holds '.devices[0].findings[0].severity == "fault"'
after 0 'dma(rate(45))'
after 4 'dma(rate(36))'
save before .

# Rows without a ratio are named.
after 4 'dma(unrated("failed")) | cpu(unrated("unsupported"))'
holds '[.devices[0].changes[].change] == ["lost", "lost", "same"]'
as_text
says out 'h2d direct, 1 GiB, 256 MiB window: 57.0 GB/s before, failed after (no luck).'
run 0 compare --strict after.json before.json --format=json
first_change_is gained
run 4 compare --strict after.json after.json
after 4 'spill(.capacity_bytes *= 2 | .working_set_bytes *= 2) | dma(.size_bytes /= 2)'
holds '[.devices[0].changes[] | [.change, .ratio]] == [["unlike", null], ["same", 1], ["unlike", null]]'
as_text
says out 'unlike, the capacity is 2 GiB before and 4 GiB after'
says out 'unlike, the size is 1 GiB before and 512 MiB after'
after 4 'dma(.direction = "d2h")'
as_text
says out 'd2h direct, 1 GiB, 256 MiB window: only in the second run'
says out 'h2d direct, 1 GiB, 256 MiB window: only in the first run'
after 4 'dma(.batch = 64)'
holds '[.devices[0].changes[].change] == ["extra", "same", "same", "missing"]'
after 0 '.results |= reverse'
holds 'all(.devices[0].changes[]; .ratio == 1)'

# A cause must be proven, be new, and fit the rows that are slower.
after 4 'narrow | dma(rate(14))'
causes_are '["link-narrow"]'
as_text
says out 'Likely cause: link-narrow. The link has x4 of x16 lanes.'
says out 'link width x16 x4 worse'
says out 'h2d direct, 1 GiB, 256 MiB window 57.0 14.0 0.246 slower'
run 0 compare before.json after.json --format=markdown
says out '| 0.246 | slower |'
run 0 compare before.json after.json --format=csv
says out 'row,after.json,node,cuda,Card 9,0000:01:00.0,,,,,true,,,,,,slower,0.24561404,transfer,'
after 4 'narrow | spill(rate(2000))'
causes_are '[]'
after 4 'small | dma(rate(14))'
causes_are '[]'
as_text
says out 'aperture 64 GiB 256 MiB worse'
says out 'Nothing that was saved about the aperture or the link shows why.'
after 4 'small | cpu(rate(5))'
causes_are '["rebar-not-enabled"]'
after 4 '.link_gbps = 15.75 | dma(rate(14))'
causes_are '["link-ceiling"]'
after 1 '.aperture.link = {speed_gts: 2.5, width: 8} | .aperture.verdict = "small"'
after 0 'del(.aperture)'
save before narrow
after 4 'narrow | dma(rate(14))'
causes_are '[]'
save before 'del(.aperture, .link_gbps)'
after 4 'narrow | dma(rate(14))'
causes_are '[]'

save before near
after 4 'far | dma(rate(30))'
causes_are '["numa-placement"]'
after 4 'near | .pages_checked = 100 | .pages_placed = 40 | dma(rate(30))'
causes_are '["numa-placement"]'
after 4 'far | spill(rate(2000))'
causes_are '[]'
after 0 far
save before far
after 4 'near | dma(rate(30))'
causes_are '[]'
after 4 'far | dma(rate(30))'
causes_are '[]'

# A busy card is not judged, on either side, and so does not pass.
save before .
after 1 '.busy = true | far | dma(rate(14))'
holds '.devices[0] | .problems == 0 and all(.changes[]; .change == "busy") and .likely_causes == []'
as_text
says out 'cannot tell, because a card was busy'
lacks out slower
run 1 compare --strict --format=json after.json before.json
first_change_is busy

# Other releases have other rows.
later='.results += [.results[0] | .experiment = "warp" | .path = "folded"]'
after 0 "$later"
holds '.devices[0].compared == 3 and [.runs[].unknown_experiments] == [null, "\"warp\""]'
as_text
says out 'only a newer apertest knows them: "warp" in after.json'
run 0 report after.json
says out 'only a newer apertest knows them: "warp"'
after 4 "$later | .results[3].status = \"failed\""
save before . '.version = "9.0"'
after 0 'del(.results[1])'
save before .
after 4 'del(.results[1])'

# A link is held against what the reference's is shown to allow or reach, idle or not.
save before 'slot(16)'
after 4 'slot(5) | dma(rate(8))'
causes_are '["link-slow"]'
after 4 'slot(8)'
after 0 'slot(16)'
after 0 'slot(32)'
save before 'slot(32)'
after 4 'slot(16)'
save before '.aperture.link.speed_gts = 8'
new_fault 'slot(16)'
after 4 'slot(5)'
holds 'any(.devices[0].facts[]; .problem)'
save before '.aperture.link.speed_gts = 2.5'
new_fault 'slot(8)'
save before 'hop(8)'
after 4 'hop(4)'
after 0 'hop(8)'
save before '.aperture.link.width = 4'
new_fault 'hop(8)'

# Of two hosts, either can be the one behind.
host=other save before .
after 0 .
for fault in 'dma(rate(14))' 'dma(unrated("unsupported"))' 'del(.results[0])' small 'slot(8)' \
    silent empty; do
    after 4 "$fault"
    run 4 compare --strict after.json before.json
done
says out 'from two hosts'
after 4 'dma(rate(40))'
holds '[.runs[].problem] == [false, true]'
run 4 compare --strict --format=json after.json before.json
holds '[.runs[].problem] == [true, false]'

# A card that does not answer.
save before .
after 4 silent
as_text
says out 'does not answer on the bus'
run 4 compare --strict after.json after.json
run 0 compare --strict after.json before.json

# Devices.
second='(.pci = "0000:02:00.0" | dma(rate(28)))'
save before "., $second"
after 0 "$second, ."
holds 'all(.devices[]; .match == "address" and .changes[0].ratio == 1)'
after 4 "$second"
holds '[.devices[] | [.pci, .match]] == [["0000:02:00.0", "address"], ["0000:01:00.0", "missing"]]'
holds '[.runs[].problem] == [false, true]'
as_text
says out 'Card 9 at 0000:01:00.0 via cuda is only in the first run'
after 0 "(., $second) | .pci |= sub(\":0\"; \":4\")"
holds 'all(.devices[]; .match == "order" and .changes[0].ratio == 1)'
as_text
says out 'may not be the same card'
save before ". , ($second | .name = \"Card 5\")"
after 0 "(.pci = \"0000:02:00.0\"), ($second | .name = \"Card 5\" | .pci = \"0000:03:00.0\")"
holds 'all(.devices[]; .match == "model" and .changes[0].ratio == 1)'
save before .
after 4 '.backend = "vulkan" | small'
holds '.devices[0] | .compared == 0 and any(.facts[]; .fact == "aperture" and .problem)'
after 0 '(.backend = "openmp" | dma(rate(9))), (.companion = true)'
holds '[.devices[] | [.match, .compared]] == [["none", 0], ["address", 3]]'
after 4 '.error = "it fell off the bus"'
save after . '.complete = false'
run 4 compare --strict before.json after.json
says out 'after.json: the run is incomplete'
run 0 compare --strict after.json before.json
save before '.results = [] | del(.aperture)'
run 4 compare --strict before.json before.json
says out 'No rate could be compared'

# Diagnoses, as doctor writes them.
report=$top_srcdir/tests/doctor/reports/resizable-not-enabled.txt
run 0 doctor "$report" --format=json -o before.json
jq '.devices[0] += {verdict: "full", aperture_bytes: 17179869184, causes: [], findings: []}' before.json >after.json
run 0 compare --strict before.json after.json
says out 'aperture verdict small full'
run 4 compare --strict after.json before.json
says out 'Likely cause: rebar-not-enabled'
run 4 compare --strict before.json before.json
says out 'No difference in the aperture or the link'

# sides STATUS DEVICES...: a folder of three sound runs, against one with a run for each argument.
sides() {
    local expected=$1 number=0 devices
    shift
    rm -rf early late
    mkdir early late
    for devices in 'dma(rate(56.8))' . 'dma(rate(57.2))'; do
        save "early/$((++number))" "$devices"
    done
    for devices; do
        save "late/$((++number))" "$devices"
    done
    run "$expected" compare --strict --format=json early late/
}
loose='| .gbps_high *= 1.02'
sides 4 "dma(rate(50.7) $loose)" "dma(rate(50.9) $loose)" "dma(rate(50.5) $loose)"
holds '.mode == "pair" and [.runs[].side] == [range(6) | if . < 3 then "before" else "after" end]'
holds '[.devices[].changes[] | select(.problem) | .row.gbps, .reference.gbps] == [50.7, 57]'
run 1 compare --strict early/2.json late/4.json
sides 0 'dma(rate(57))' 'dma(rate(40))' 'dma(rate(48))'
sides 0 . . '.busy = true | dma(rate(14))'
sides 4 . 'dma(unrated("failed"))' .
holds '[.runs[] | select(.problem).file] == ["late/5.json"]'
run 0 compare early late
says out 'late/5.json: a measurement failed.'
host=other save late/7 .
refuses 'from different hosts' compare early late
mkdir none
refuses "'none' has no saved run" compare early none

# Any other rate is only listed, unless the middle of all rates falls.
update='{experiment: "latency", size_bytes: 8, batch: 1}'
save before ".results += [$update | measured(0.004)]"
after 0 ".results += [$update | measured(0.0004)]"
holds '.devices[0].changes[3] | .ratio == 0.1 and .change == "noise" and .problem == false'
for kind in gpu cpu; do
    updates=".kind = \"$kind\" | .results = [(1, 2, 3) as \$batch | $update | .batch = \$batch"
    save before "$updates | measured(4)]"
    after 0 "$updates | measured(3.7)]"
    after 1 "$updates | measured(3.2)]"
    after 4 "$updates | measured(2)]"
    holds '[.devices[0].key_rates[] | .kind, .ratio] == ["middle", 0.5]'
done

# A card's link is as good as the best that any back end shows.
helper='., (.backend = "other" | .companion = true'
save before "$helper)"
after 0 "$helper | dma(rate(48)))"
after 4 "dma(rate(48)) | $helper)"

# Names stay text.
save before .
save after '.name = "=1+1\u001b[2J<b>|" + "é" * 120'
as_text
lacks out $'\e'
run 0 compare before.json after.json --format=csv
says out ",'=1+1?[2J"
run 0 compare before.json after.json --format=markdown
lacks out 'J<b>|'

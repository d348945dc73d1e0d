#!/bin/bash
# Every kind of answer, from rows whose meaning can be worked out by hand.
# shellcheck source=tests/present/lib.sh disable=SC2016 # jq's variables
. "${top_srcdir:-.}/tests/present/lib.sh"

# show_card DEVICES [OPTION...]: the report of a study, without its first lines.
show_card() {
    save run.json "$1"
    shift
    run 0 report run.json "$@"
    sed -i 1d out
}

first_line() {
    [[ $(head -n 1 out) == "$1"* ]] || fail "the first line is not '$1'"
}

# The screen, as it stands, for a real run of the first release.
run 0 report "$saved/study.json"
sed '1,/^$/d' out | diff - <(cat <<'END'
NVIDIA H200 (0000:00:06.0), OpenMP offload
  Aperture  full: 256 GiB covers all 139.8 GiB. Nothing to change.
  Link      55.3 GB/s up, 55.3 down: 88% of PCIe 5.0 x16, as it should be.

A 256 MiB window would cost
  large transfers up    3.1%                                   55.3 -> 53.7 GB/s
  large transfers down  2.9%                                   55.3 -> 53.7 GB/s
  a running kernel      3.1%                                   3864 -> 3745 GB/s

Too much data would cost
  1% over capacity      1.9x the time                          4100 -> 2162 GB/s
  10% over capacity     9.0x the time                          4100 ->  455 GB/s

The aperture, or BAR, is the part of a card's memory that the CPU can reach.
With a small one, data is staged: it goes to a window, and is copied on.
--verbose shows every figure, and 'apertest profile' your own program's.
END
) || fail 'the screen has changed'

# A cost is a figure, a range or a bound, by its interval.
costs() {
    show "transfer(\"direct\"; 50), (transfer(\"staged\"; $1) | paired($2))"
    says out "A 256 MiB window would cost large transfers up $3"
    lacks out 'noise'
}
costs 48.5 '0.969; 0.966; 0.972' '3.1% 50.0 -> 48.5 GB/s'
costs 48.5 '0.97; 0.9512; 0.9888' '1.1 to 4.9% 50.0 -> 48.5 GB/s'
costs 49.07 '0.9814; 0.9748; 0.9881' '1.1 to 2.6% 50.0 -> 49.1 GB/s'
costs 50 '0.999; 0.9962; 1.002' 'under 0.4% 50.0 -> 50.0 GB/s'
costs 40 '0.8; 0.79; 0.81' '20% 50.0 -> 40.0 GB/s'
costs 20 '0.4; 0.39; 0.41' '2.5x the time 50.0 -> 20.0 GB/s'
costs 20 '0.4; 0.25; 0.5' '2.0 to 4.0x the time'
costs 55 '1.1; 1.05; 1.15' 'nothing: 10.0% faster'
costs 40 '0.8; 0.3; 2' 'unknown: too noisy'
costs 40 '0.8; null; null' 'unknown: too few samples'
# The medians of a noisy link can contradict the pairs, and are then not set beside them.
costs 50.5 '0.97; 0.967; 0.973' '3.0% of 50.0 GB/s'
# A run with no paired ratio has its two intervals: 44 / 50.1 to 49.95 / 49.9.
show 'transfer("direct"; 50), (transfer("staged"; 45) | between(44; 49.95))'
says out 'large transfers up under 13% '
show 'transfer("direct"; 50), transfer("staged"; 40) | .confidence = 0.75'
says out 'large transfers up under 47% '
show 'transfer("direct"; 50), transfer("staged"; 40), transfer("overlapped"; 49)' --verbose
says out 'If the two copies overlap, the cost for transfers up is 2.0%.'
show 'transfer("direct"; 50), transfer("overlapped"; 49)'
says out 'large transfers up 2.0%, overlapped'
show 'transfer("staged"; 12.5)'
says out 'no direct row to hold it to 12.5 GB/s'

# Of two sizes that fill the window, the one with the narrower interval answers.
show '(transfer("direct"; 50), (transfer("staged"; 50) | paired(0.99; 0.9; 1.1))),
    (transfer("direct"; 48), (transfer("staged"; 46.6) | paired(0.97; 0.968; 0.972)) | sized(262144))'
says out 'large transfers up 3.0% 48.0 -> 46.6 GB/s'

show_card 'card([transfer("direct"; 50), transfer("staged"; 40)]) + {memory_bytes: (256 | MiB)}'
says out 'It covers all device memory, so nothing needs staging.'
lacks out '20%'

# A rate that was not verified is no rate.
show 'transfer("direct"; 50), transfer("staged"; 43.2) + {verified: false}' --verbose
lacks out '43.2'

# Advice. A GB takes 20 ms direct, 25 in pieces and 40 staged: 5 of the 20 added are the pieces.
show 'transfer("direct"; 50), transfer("chunked"; 40), transfer("staged"; 25) + {predicted_gbps: 26}' --verbose
says out 'that is normal for a small window'
says out 'h2d staged 25.0 24.9-25.1 50.0% +-0.2 26.0'
says out 'h2d: the pieces take 25% of the time that staging adds, and the extra copy the rest.'
show 'transfer("direct"; 50), (transfer("chunked"; 50) | paired(1; 0.8; 1.2)),
    transfer("staged"; 25) + {predicted_gbps: 45}' --verbose
says out 'That is more than the extra copy and the pieces explain.'
says out 'the pieces take at most 25% of the time'
show 'transfer("direct"; 50), transfer("staged"; 49)' --verbose
says out 'A cost under 10% is normal'
show 'transfer("direct"; 50), transfer("staged"; 49)'
lacks out 'is normal'
lacks out 'of direct'
# Other commands give the advice and the tables unasked.
jq '.command = "transfer"' run.json >transfer.json
run 0 report transfer.json
says out '49.0 GB/s - A cost under 10% is normal'
says out 'of direct'

# The smallest window: 47.5 is 5% below 50. A dip at a larger window moves the answer past it.
windows() {
    show "($1)"' as [$mib, $gbps] | transfer("direct"; 50), transfer("staged"; $gbps) | through($mib)'
    says out "The smallest window within 5% of direct staged up $2"
}
windows '[1, 10], [4, 47.2], [16, 48], [64, 49]' '16 MiB 50.0 -> 48.0 GB/s'
says out 'A 64 MiB window would cost large transfers up 2.0%'
windows '[1, 48], [4, 40], [16, 47.6]' '16 MiB, or a little more'
windows '[1, 10], [4, 47]' 'none up to 4 MiB'
show '(1, 4) as $mib | transfer("direct"; 50), (transfer("staged"; 47) | between(45; 51)) | through($mib)'
says out 'staged up not resolved: use more --samples'

# Gains.
show '([4, 0.5], [256, 44], [1024, 46], [4096, 50]) as [$kib, $gbps] | transfer("direct"; $gbps) | sized($kib)'
says out 'Your code can gain by 1 MiB blocks 92x 0.500 -> 46.0 GB/s'
show 'transfer("direct"; 50), transfer("direct"; 10) + {host_memory: "pageable"},
    transfer("direct"; 35) + {host_memory: "bounced"}'
says out 'by pinning memory 5.0x 10.0 -> 50.0 GB/s by bouncing 3.5x 10.0 -> 35.0 GB/s'
show 'transfer("direct"; 50), transfer("direct"; 49.9) + {host_memory: "pageable"}'
lacks out 'can gain'
show 'transfer("direct"; 50), (transfer("direct"; 20), (transfer("scattered"; 0.25) | sized(4096)) |
    . + {mover: "kernel"})'
says out 'by DMA for kernel 2.5x 20.0 -> 50.0 GB/s by word order 80x 0.250 -> 20.0 GB/s'
show 'tier("device"; 10), tier("host"; 25) | . + {experiment: "in-place", size_bytes: 4096}'
says out 'by reading in place 2.5x 10.0 -> 25.0 GB/s'

# The link. A fault takes the first line.
linked() {
    show_card "card([transfer(\"direct\"; ${3:-63} * $1) + {link_share: $1}]) + {link_gbps: ${3:-63.0154},
        aperture: ({verdict: \"full\", aperture_bytes: (32 | GiB), vram_bytes: (24 | GiB), link:
            {speed_gts: 2.5, width: 16, max_speed_gts: 32, max_width: 16}} * {${2:-}})}"
}
linked 0.87
says out 'Aperture full: 32 GiB covers all 24 GiB. Nothing to change. Link 54.8 GB/s up: 87% of PCIe 5.0 x16, as it should be.'
lacks out '!'
linked 0.65
says out '65% of PCIe 5.0 x16, a little low.'
lacks out '!'
linked 0.25
first_line '! The link is slow.'
# Other traffic held the link down for one whole row, and had gone by the next.
show_card 'card([transfer("direct"; 35) + {link_share: 0.555}, (transfer("direct"; 53) | sized(196608))]) +
    {link_gbps: 63.0154}'
says out 'At best it gets 84%, so other traffic slows it.'
lacks out '!'
show_card 'card([transfer("direct"; 36) + {link_share: 0.571, gbps_high: 41}]) + {link_gbps: 63.0154}'
says out 'At best it gets 65%, so other traffic slows it.'
linked 1.1
says out 'No link can do that'
linked 0.87 'link: {width: 8}' 31.5077
says out '87% of PCIe 5.0 x8. The card can do 5.0 x16.'
linked 0.87 'causes: ["link-narrow"]'
first_line '! The card has a narrow link.'
lacks out 'as it should be'
linked 0.87 'verdict: "small", aperture_bytes: (256 | MiB)'
first_line "! The card has a small aperture. 'sudo apertest doctor'"
says out 'small: the CPU reaches 256 MiB of 24 GiB.'
show_card 'card([transfer("direct"; 15) + {link_share: 0.25} | sized(64)])'
says out 'Aperture unknown'
says out 'Only a large pinned DMA transfer shows'
lacks out '!'

show_card 'card([transfer("direct"; 20) + {link_share: 0.3}, transfer("staged"; 10)]) + {busy: true}'
first_line '! The card was busy'
lacks out 'would cost'
lacks out 'slow'
show_card 'card([transfer("direct"; 50), failed(transfer("staged", "chunked"; 1); "wrong data")])'
first_line '! Failed: wrong data.'
lacks out 'would cost'
show_card 'card([transfer("direct"; 5)]) + {kind: "cpu", index: null, pci: null}'
says out 'OpenMP host fallback No GPU These figures show what copies cost in host memory.'
says out "see 'apertest list'"
lacks out 'Aperture'
save run.json 'card([transfer("direct"; 50)])' '.complete = false'
run 0 report run.json
says out 'This run is incomplete'

# A kernel beside transfers.
beside() {
    show "contend(\"nothing\"; 1000), (contend(\"direct\"; 950) | losing(5; 1; 1)),
        (contend(\"staged\"; $1) | losing(14; 2.8; 3))" --verbose
}
beside 860
says out 'a running kernel 14% 1000 -> 860 GB/s'
says out 'Beside direct transfers up, a kernel loses 5.0%. - That is normal'
says out 'beside h2d of 1 GiB in 256 MiB pieces'
beside 700
says out "loses more than the transfers' memory traffic explains"
beside 1100
says out 'something disturbed this run'
show 'contend("nothing"; 1000), contend("staged"; 900) | sized(65536)' --verbose
says out 'beside h2d of 64 MiB beside'

# Spill. With tiers 52 times apart, (1 + 52x) / (1 + x) = 2 at x = 2%.
tiers='tier("device"; 1040), tier("host"; 20)'
show "$tiers"', point(150; 50), point(100; 1000), point(110; 130), point(101; 800), point(105; 250),
    (point(110; 195) | by_dma)' --verbose
says out 'Too much data would cost 1% over capacity 1.3x the time 1040 -> 800 GB/s 10% over capacity 8.0x the time 1040 -> 130 GB/s'
says out 'host memory is 52x slower to read. The model predicts half speed from 2.00% too much'
says out 'by DMA for overflow 1.5x 130 -> 195 GB/s'
show "$tiers"', point(110; 250) + {predicted_gbps: 300}, (point(110; 200) | by_dma)' --verbose
lacks out 'The model predicts'
lacks out 'can gain'
show 'tier("device"; 1000), tier("host"; 999), point(110; 1000)' --verbose
says out '10% over capacity under 0.4%'
lacks out 'by DMA'
show_card "card([$tiers, point(110; 125)])"' + {kind: "cpu"}'
says out 'nothing here device and host are the same memory'
lacks out 'over capacity'

# What a driver does with too much.
outcome() {
    show "point(125; 200) + {spill_by: \"driver\", outcome: \"$1\"}" --verbose
    says out "left to the driver $2 125 MiB of 100 MiB $3"
}
outcome refused 'nothing: the driver refuses it' '- That is the safe way'
outcome failed-at-use 'an error, but only at first use' '- Check the result of the first copy'
outcome placed-in-host '5.00x the time' '- The driver put 25 MiB in host memory'
outcome paged '5.00x the time' '- The driver evicted 25 MiB and paged it back'
outcome no-slower-tier 'nothing: no slower memory showed' 'Details'
show_card 'card([point(125; 1000) + {spill_by: "driver", outcome: "no-slower-tier"}]) +
    {memory_bytes: (200 | MiB)}' --verbose
says out "That fits in the device's 200 MiB, so it does not show what the runtime does"

# Eight cards take a line each, and only one that differs gets its whole answer.
eight() {
    show_card 'range(8) as $at | (if $at == 5 then '"$1"' else 50 end) as $gbps |
        card([transfer("direct"; $gbps), transfer("staged"; $gbps * 0.97)]) + {pci: "0000:0\($at):00.0"}'
    (($(wc -l <out) <= 24)) || fail 'eight cards do not fit one screen'
    fits_terminal out
}
eight 49
says out '0000:07:00.0 cuda - 50.0 - 3.0%'
lacks out 'Aperture'
eight 40
first_line '! 1 of the 8 devices needs attention.'
says out '0000:05:00.0 cuda - 40.0 - 3.0% slower'
[[ $(grep '^Card (' out) == 'Card (0000:05:00.0), CUDA' ]] || fail 'the wrong cards are in full'

# Back ends on one card. Another card takes no part.
show_card '((["cuda", 50, 20], ["opencl", 45, 20], ["vulkan", 40, 20]) as [$backend, $up, $down] |
    card([transfer("direct"; $up), transfer("direct"; $down) + {direction: "d2h"}]) + {backend: $backend}),
    card([transfer("direct"; 1)]) + {pci: "0000:02:00.0"}' --verbose
says out '0000:01:00.0, h2d direct: cuda is fastest, and vulkan slowest, 20.0% behind.'
says out '0000:01:00.0, d2h direct: 3 back ends are within 0.0% of each other.'
says out 'opencl 45.0 44.9-45.1 90.0%'
show_card '(["openmp", 800, 450], ["cuda", 1000, 500]) as [$backend, $read, $copy] |
    card([tier("device"; $read), tier("device"; $copy) + {pattern: "copy"}]) +
    {backend: $backend, companion: ($backend == "cuda")}' --verbose
says out "The openmp read kernel has 80% of the speed of cuda's (1000 GB/s), and its copy kernel 90%, so spilling slows cuda code more than shown."

# A table's bars are in proportion to its rates.
show 'transfer("direct"; 50), transfer("staged"; 25)' --verbose
bars=$(grep -oE '#+$' out | awk '{print length}' | paste -sd' ')
((${bars% *} >= 10 && ${bars% *} / 2 == ${bars#* })) || fail "the bars are $bars long"

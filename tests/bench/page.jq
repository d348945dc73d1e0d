# Draws the figures of docs/study.md from the runs that tests/bench/run saved.
include "common";

def cost: 1 - .ratio | percent;
def time: if . >= 1e6 then "\(. / 1e6 | shown) ms" else "\(. / 1e3 | shown) us" end;
def typical(wanted; figure): [.[] | first(rows(wanted)) | figure] | median;
def mib: . * 1048576;

runs | .study[0].devices[0] as $card | .study[0].host as $host |

"
## What was found

`make bench` took these figures on \($host.date[:10]), on one \($card.name) with \($host.cpus) CPUs.
The driver was \($card.driver), and the compiler \($host.compiler).
Rates are GB/s, and \"up\" is from host to card.
The first four are the medians of \(.study | length) studies, which took \(.study | map(.seconds) | median | shown) s each, and \(.study_cold.seconds | shown) s the first time.
", (.study | [directions as $direction | typical({experiment: "transfer", path: "staged", $direction,
    size_bytes: (256 | mib)}; .ratio) | {ratio: .} | cost] as [$up, $down]
| "- **A 256 MiB window costs a large transfer little:** \($up) up and \($down) down.
- **It costs a small update much.** 4 KiB written by the CPU takes \([("direct", "staged") as $path
  | typical({experiment: "latency", mover: "cpu", batch: 1, $path}; .time_ns) | time] | join(" direct and ")) staged.
- **Running kernels pay for the extra copy.** One loses \([("staged", "direct") as $beside
  | {ratio: typical({$beside}; .ratio)} | cost] | join(" beside staged transfers, and ")) beside direct ones.
- **Too much data costs a kernel most.** A streaming kernel takes \([(101, 110) as $percent
  | 1 / typical({working_set_percent: $percent, path: null}; .ratio) | shown] | join(" times as long with 1% too much, and ")) times with 10%."), "
### Against nvbandwidth

Pinned direct transfers, as medians of \(.peer | length) turns with nvbandwidth \(.peer[0].nvbandwidth.version). A share is of nvbandwidth's rate in the same turn.
", (.backends[0] | command),
table(["", "Up", "Down", "Share up", "Share down"];
  ["nvbandwidth", (directions as $direction | .peer | map(peer($direction)) | median | shown), "", ""],
  (.backends[0].devices[].backend as $backend | ["`\($backend)`",
    (directions as $direction | .backends | typical({$backend, $direction}; .gbps) | shown),
    (directions as $direction | against_peer($backend; $direction) | fine)])),
"### Windows

Under a few MiB, a window slows the copy engine greatly. A kernel stays near direct down to 256 KiB.
Rates are for the way up.
", (.windows, .relay | command),
table(["Window", "direct", "staged", "overlapped", "overlapped by a kernel"];
  . as $all | [.windows, .relay | rows({}).window_bytes] | unique[]
  | {direction: "h2d", window_bytes: .} as $cell
  | [bytes, (((("direct", "staged", "overlapped") as $path | $all.windows | rate($cell + {$path})),
      ($all.relay | rate($cell + {path: "overlapped"}))) | shown)]),
"![Transfer speed against window size](window.svg)

### Small updates

The time of one update on the way up, direct and staged.
", (.latency | command),
table(["Size", "CPU, direct", "CPU, staged", "CPU, staged in batches", "Copy engine, direct",
    "Copy engine, staged"];
  .latency | . as $run | (8, 4096, 65536, 1048576) | . as $size_bytes
  | [bytes, (["cpu", "direct", true], ["cpu", "staged", true], ["cpu", "staged", false],
      ["dma", "direct", true], ["dma", "staged", true] | . as [$mover, $path, $alone]
    | [$run | rows({direction: "h2d", $size_bytes, $mover, $path}) | select((.batch == 1) == $alone)][0]
    | if . then .time_ns | time else "-" end)]),
"### OpenMP's idioms
", (.map | command),
table(["Idiom", "Data", "Pageable", "Pinned"];
  .map | . as $run | reduce (rows({}) | select(.idiom | IN("map-to", "map-tofrom", "update", "pieces", "packed", "rect"))
    | {idiom, size_bytes}) as $cell ([]; . + ([$cell] - .)) | .[]
  | . as $cell | ["`\(.idiom)`", (.size_bytes | bytes), ((false, true) as $pinned
    | [$run | rows($cell) | select((.host_memory == "pinned") == $pinned)][0]
    | if . then .time_ns | time else "-" end)]),
"### Host memory and movers
", (.memory, .kernel, .bar[1] | command),
table(["Transfer", "Up", "Down"];
  (["pageable", .memory, {host_memory: "pageable"}], ["bounced", .memory, {host_memory: "bounced"}],
   ["kernel", .kernel, {path: "direct"}], ["kernel, scattered words", .kernel, {path: "scattered"}],
   ["CPU through the aperture", .bar[1], {}])
  | .[2] as $cell | [.[0], (directions as $direction | .[1] | rate($cell + {$direction}) | shown)]),
"### Spill

Kernels on `cuda`, against a capacity of \(first(.spill | rows({}).capacity_bytes) | bytes). In \"By DMA\" the copy engine streams the overflow through a window.
", (.spill | command),
(.spill | . as $run | table(["Working set", "Streaming", "By DMA", "Random reads"];
  rows({backend: "cuda", pattern: "stream", tier: null, path: null})
  | select(.working_set_percent | IN(100, 101, 110, 200))
  | {backend, working_set_percent} as $point | ["\(.working_set_percent + 0)%",
     (.gbps, ($run | rate($point + {path: "overlapped"}), rate($point + {pattern: "random"})) | shown)])),
"A dependent read takes \([("device", "host") as $tier | .spill
  | first(rows({backend: "cuda", pattern: "chase", $tier})).latency_ns | shown] | join(" ns in device memory and ")) ns in host memory.

![Kernel speed as the data outgrows the card](spill.svg)
"

# Arm and leg moves in pairs that training never shows: a channel for each, against one whole-body lexicon.
data: synthetic:unseen-pairs
seeds: [0, 1, 2]
parts: [arms, legs]
lexicon.sizes: [25, 50, 75]
tasks: [pairs]
report: false

variants:
  invariant_statistics: {method: invariant_statistics}
  window_statistics: {method: window_statistics}

tables:
  pairs:
    title: "Frames with both moves right, the arms' (first) and the legs' (second): K actons a part, or 2K for the whole body"
    metrics: [parts_both, whole_both, parts_first, whole_first, parts_second, whole_second]

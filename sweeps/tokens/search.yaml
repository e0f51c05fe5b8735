# Motion search: two-second pieces of held-out recordings look for their label among the training recordings.
tasks: [retrieval]
tokens: false

variants:
  default: {method: invariant_statistics}
  raw: {method: raw}
  statistics: {method: window_statistics}

tables:
  search:
    title: Motion search, by the model whose features it uses
    metrics: [search_top1, search_top3, search_top10]
    rows: {default: Invariant statistics, statistics: Window statistics, raw: Raw skeleton}

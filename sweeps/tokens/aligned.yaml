# How the settings of aligned statistics are chosen: on validation performers, by tau at a dwell of 3.2 s or less.
split: validation
lexicon.sizes: [20, 80, 140]
report: false

variants:
  aligned: {method: aligned_statistics, grid: {model.phase_weight: [0.6, 0.75], lexicon.seconds: [0.7, 0.85, 1.3]}}

tables:
  aligned: {title: Aligned statistics, metrics: [tau, nmi, f2, dwell]}

# How the settings of phased statistics are chosen: on validation performers, by transfer and NMI at a dwell of 3.2 s or less.
split: validation
lexicon.sizes: [20, 80, 140]
report: false

variants:
  phased: {method: phased_statistics, grid: {model.phase_weight: [0.6, 0.75], lexicon.seconds: [0.7, 0.85, 1.0]}}

tables:
  phased: {title: Phased statistics, metrics: [tau, nmi, f2, dwell]}

# The TAN paper's Table 8: how the three metrics move together when only the augmentations vary.
# The paper drew 1,000 samples (search.samples=1000), and does not give its ranges.
variants:
  tan: {method: tan, repair: false}

search:
  variant: tan
  samples: 30
  metric: nmi
  space:
    model.augment.speed: {low: 1, high: 3}
    model.augment.rotation: {low: 0, high: 90}
    model.augment.translation: {low: 0, high: 0.6}
  correlate: [tau, nmi, f2]

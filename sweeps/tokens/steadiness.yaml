# Whether actons survive the faults of capture. steadiness.device_data=OTHER_CORPUS adds a second device.
seeds: [0, 1, 2]
lexicon: {sizes: [30, 100], seconds: auto, lag_seconds: auto}
tasks: [steadiness]
report: false

variants:
  default: {method: invariant_statistics}
  unrepaired: {method: invariant_statistics, repair: false}
  phased: {method: phased_statistics}
  tan: {method: tan}
  smq: {method: smq}

tables:
  steadiness:
    title: Cohen's kappa between the actons with and without each fault, at K = 100
    metrics:
      [steady_jitter@100, steady_glitches@100, steady_tilt@100, steady_rig@100, steady_slow@100, steady_hidden@100,
       steady_all@100, steady_device@100, steady_device@30, steady_camera@100, steady_two_cameras@100]
    rows: {default: The default, unrepaired: The default without repair, phased: Phased statistics, tan: TAN, smq: SMQ}

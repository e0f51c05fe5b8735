variants:
  raw: {method: raw, repair: false}
  tcn: {method: tcn, repair: false}
  tcc: {method: tcc, repair: false}
  tan: {method: tan, repair: false}
  tan_one_pass: {method: tan, repair: false, model.windows: false}
  tan_windows: {method: tan, repair: false, model.windows: true}
  window_statistics: {method: window_statistics}
  invariant_statistics: {method: invariant_statistics}
  phased_statistics: {method: phased_statistics}
  aligned_statistics: {method: aligned_statistics}

tables:
  table3:
    title: "Table 3: methods"
    metrics: [tau, nmi, f2]
    rows:
      raw: Raw coordinates
      tcn: TCN
      tcc: TCC
      tan: TAN
      tan_one_pass: TAN in one pass
      tan_windows: TAN in windows
      window_statistics: Window statistics
      invariant_statistics: Invariant statistics (the default)
      phased_statistics: Phased statistics
      aligned_statistics: Aligned statistics

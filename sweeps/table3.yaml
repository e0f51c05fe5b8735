variants:
  raw: {method: raw}
  tcn: {method: tcn}
  tcc: {method: tcc}
  tan: {method: tan}
  tan_windows: {method: tan, model.windows: true}
  window_statistics: {method: window_statistics}
  invariant_statistics: {method: invariant_statistics}

tables:
  table3:
    title: "Table 3: methods"
    metrics: [tau, nmi, f2]
    rows:
      raw: Raw coordinates
      tcn: TCN
      tcc: TCC
      tan: TAN
      tan_windows: TAN in windows
      window_statistics: Window statistics
      invariant_statistics: Invariant statistics (the default)

# The default method against its peers, all with its decoder, and without each of its parts.
seeds: [0, 1, 2]
lexicon: {sizes: [50, 100, 150], seconds: 0.55, lag_seconds: 1.15}
score.matched: true

variants:
  default: {method: invariant_statistics}
  tan: {method: tan}
  tan_windows: {method: tan, model.windows: true}
  smq: {method: smq}
  statistics_long: {method: window_statistics}
  statistics_short: {method: window_statistics, model.seconds: 0.5}
  no_restyled: {model.restyled: 0}
  no_matched: {model.matched: 0}
  no_neighbouring: {model.neighbouring: 0}
  no_pairs: {model.restyled: 0, model.matched: 0, model.neighbouring: 0}
  short_only: {model.scales: [0.4]}
  long_only: {model.scales: [2.0]}
  frame_heading: {model.heading_seconds: 0}
  no_penalty: {lexicon.seconds: null}
  exact: {lexicon.lag_seconds: null}

tables:
  peers:
    title: Methods, with the same decoder
    metrics: [transfer, nmi, f2, f1_50, dwell]
    rows: &peers
      default: Invariant statistics
      tan: TAN
      tan_windows: TAN in windows
      smq: SMQ
      statistics_long: Window statistics, ±2 s
      statistics_short: Window statistics, ±0.5 s
  matched:
    title: One-to-one matching, at K = the number of classes
    metrics: [mof, edit, matched_f1_10, matched_f1_25, matched_f1_50]
    rows: *peers
  parts:
    title: The default without each part
    metrics: [transfer, nmi, f2, f1_50, dwell]
    rows:
      default: Whole
      no_restyled: No restyled pairs
      no_matched: No pairs matched across performers
      no_neighbouring: No neighbouring pairs
      no_pairs: No pairs (principal axes)
      short_only: Short window only
      long_only: Long window only
      frame_heading: Each frame's own heading
      no_penalty: No duration penalty
      exact: Exact decoding, with no bound on look-ahead

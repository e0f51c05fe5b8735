# The default method against its peers, all with its decoder, and without each of its parts.
seeds: [0, 1, 2]
lexicon: {sizes: [50, 100, 150], seconds: auto, lag_seconds: auto}
score.matched: true

variants:
  default: {method: invariant_statistics}
  phased: {method: phased_statistics}
  tan: {method: tan}
  tan_one_pass: {method: tan, model.windows: false}
  smq: {method: smq}
  statistics_long: {method: window_statistics}
  statistics_short: {method: window_statistics, model.seconds: 0.5}
  no_restyled: {model.restyled: 0}
  no_capture: {model.noisy: 0, model.displaced: 0, model.lifted: 0}
  no_matched: {model.matched: 0}
  no_neighbouring: {model.neighbouring: 0}
  no_coordination: {model.coordination: 0}
  own_bones: {body: core}
  short_only: {model.scales: [0.55]}
  long_only: {model.scales: [1.9]}
  no_penalty: {lexicon.seconds: null}

tables:
  peers:
    title: Methods, with the same decoder
    metrics: [transfer, nmi, f2, f1_50, dwell]
    rows: &peers
      default: Invariant statistics
      phased: Phased statistics
      tan: TAN
      tan_one_pass: TAN in one pass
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
      no_capture: No pairs that differ in capture
      no_matched: No pairs matched across performers
      no_neighbouring: No neighbouring pairs
      no_coordination: No coordination
      own_bones: Own bones, and not levelled
      short_only: Short window only
      long_only: Long window only
      no_penalty: No duration penalty

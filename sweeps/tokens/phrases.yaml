# The default method's phrases against its actons. Boundaries need a corpus with segments.
seeds: [0, 1, 2]
lexicon: {sizes: [50, 100, 150]}
tasks: [phrases]

variants:
  default: {method: invariant_statistics}
  short_only: {method: invariant_statistics, model.scales: [0.4]}

tables:
  boundaries:
    title: Cuts within 0.2 s of a true boundary
    metrics: [acton_boundary_f1, phrase_boundary_f1, phrase_boundary_gain, phrase_boundary_gain@50, phrase_boundary_gain@100, phrase_boundary_gain@150]
    rows: &rows {default: Invariant statistics, short_only: Its short window only}
  length:
    title: Shortening of the text, and bits per second
    metrics: [phrase_merges, phrase_shortening, phrase_strays, acton_bits, phrase_bits, acton_bigram_bits]
    rows: *rows

# Tagging: held-out takes get their labels from three training takes a class, and copies of them are sought.
tasks: [tagging]

variants:
  default: {method: invariant_statistics, lexicon: {sizes: [100]}}

tables:
  tagging:
    title: Tagging whole takes from a few examples
    metrics: [tag_accuracy, tag_baseline_accuracy, tag_score_gap, tag_found, tag_false_copies]
    rows: {default: Invariant statistics}

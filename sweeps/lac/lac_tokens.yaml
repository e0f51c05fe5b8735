# LAC's encoder as a tokenizer.
include: [lac_encoder]

variants:
  raw: {method: raw, repair: false}
  lac: {encoder: composition}
  invariant_statistics: {method: invariant_statistics}

tables:
  lac_tokens:
    title: Tokenization
    metrics: [nmi, f2]
    rows:
      raw: Raw coordinates
      lac: LAC
      invariant_statistics: Invariant statistics (the default)

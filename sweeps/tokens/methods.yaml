# Every method as a tokenizer.
include: [table3, lac_encoder]

variants:
  smq: {method: smq, repair: false}
  lac: {encoder: composition}

tables:
  table3:
    rows: {smq: SMQ, lac: LAC}

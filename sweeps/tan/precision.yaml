# Whether bfloat16 costs quality: the same trainings in both number formats.
seeds: [0, 1, 2]
report: false

variants:
  tan_bfloat16: {method: tan, repair: false, train.precision: bfloat16}
  tan_float32: {method: tan, repair: false, train.precision: float32}
  tan_encoded_fast: {encoder: tan_bfloat16, model.encoding_precision: auto}

tables:
  precision:
    title: TAN by number format
    rows:
      tan_float32: float32 throughout
      tan_bfloat16: Trained in bfloat16
      tan_encoded_fast: Trained and encoded in bfloat16

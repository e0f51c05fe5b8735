variants:
  tan: {method: tan, repair: false}
  tan_all_frames: {method: tan, repair: false, model.negatives: all_frames}

tables:
  table2:
    title: "Table 2: negative sampling"
    metrics: [nmi, f2]
    rows:
      tan_all_frames: All frames in the batch
      tan: Frames of other clips

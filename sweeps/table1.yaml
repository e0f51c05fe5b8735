variants:
  tan: {method: tan}
  tan_no_speed: {method: tan, model.augment.speed: 1}
  tan_no_rotation: {method: tan, model.augment.rotation: 0}
  tan_no_translation: {method: tan, model.augment.translation: 0}

tables:
  table1:
    title: "Table 1: augmentations"
    metrics: [tau, nmi, f2]
    rows:
      tan: All three
      tan_no_speed: Without speed
      tan_no_rotation: Without rotation
      tan_no_translation: Without translation

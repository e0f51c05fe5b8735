variants:
  tan: {method: tan, repair: false}
  tan_no_speed: {method: tan, repair: false, model.augment.speed: 1}
  tan_no_rotation: {method: tan, repair: false, model.augment.rotation: 0}
  tan_no_translation: {method: tan, repair: false, model.augment.translation: 0}

tables:
  table1:
    title: "Table 1: augmentations"
    metrics: [tau, nmi, f2]
    rows:
      tan: All three
      tan_no_speed: Without speed
      tan_no_rotation: Without rotation
      tan_no_translation: Without translation

# The LAC appendix's Tables 3 and 4: what pre-training is shown. Our generator stands in for Table 4's separate model.
include: [lac_encoder]

variants:
  no_composition: {method: lac, repair: false, model.views: none, tokens: false}
  mixup: {method: lac, repair: false, model.views: mixup, tokens: false}
  retargeting: {method: lac, repair: false, model.views: retargeting, needs: {generator: generator}, tokens: false}
  no_composition_10: {encoder: no_composition, tokens: false, tasks: [segmentation], segmentation.labelled: 0.1}
  no_composition_100: {encoder: no_composition, tokens: false, tasks: [segmentation]}
  mixup_10: {encoder: mixup, tokens: false, tasks: [segmentation], segmentation.labelled: 0.1}
  mixup_100: {encoder: mixup, tokens: false, tasks: [segmentation]}
  retargeting_10: {encoder: retargeting, tokens: false, tasks: [segmentation], segmentation.labelled: 0.1}
  retargeting_100: {encoder: retargeting, tokens: false, tasks: [segmentation]}
  composition_10: {encoder: composition, tokens: false, tasks: [segmentation], segmentation.labelled: 0.1}
  composition_100: {encoder: composition, tokens: false, tasks: [segmentation]}

tables:
  lac_table3:
    title: "LAC Tables 3 and 4: what pre-training is shown, by share of labels in fine-tuning"
    columns: segmentation.labelled
    rows:
      no_composition_10: Without composition
      no_composition_100: Without composition
      mixup_10: Mix-up of coordinates
      mixup_100: Mix-up of coordinates
      retargeting_10: Retargeting only
      retargeting_100: Retargeting only
      composition_10: Composition (LAC)
      composition_100: Composition (LAC)

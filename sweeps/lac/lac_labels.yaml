# LAC's encoder against a random one: by class (the appendix's Table 2), by share of labels, and under a linear probe.
include: [lac_encoder]

variants:
  random: {method: lac, repair: false, model.views: none, train.steps: 0, tokens: false}
  composition_5: {encoder: composition, tokens: false, tasks: [segmentation], segmentation.labelled: 0.05}
  composition_10: {encoder: composition, tokens: false, tasks: [segmentation], segmentation.labelled: 0.1}
  composition_100: {encoder: composition, tokens: false, tasks: [segmentation]}
  composition_probe: {encoder: composition, tokens: false, tasks: [segmentation], segmentation.mode: probe}
  random_5: {encoder: random, tokens: false, tasks: [segmentation], segmentation.labelled: 0.05}
  random_10: {encoder: random, tokens: false, tasks: [segmentation], segmentation.labelled: 0.1}
  random_100: {encoder: random, tokens: false, tasks: [segmentation]}
  random_probe: {encoder: random, tokens: false, tasks: [segmentation], segmentation.mode: probe}

tables:
  lac_table2:
    title: "LAC Table 2: AP by class, fine-tuned with all labels"
    per_class: true
    rows: {composition_100: LAC, random_100: Random}
  lac_labels:
    title: Fine-tuning from LAC and from a random start, by share of labels
    columns: segmentation.labelled
    rows:
      random_5: Random
      random_10: Random
      random_100: Random
      composition_5: LAC
      composition_10: LAC
      composition_100: LAC
  lac_probes:
    title: A linear probe on the frozen encoder, with all labels
    rows: {random_probe: Random, composition_probe: LAC}

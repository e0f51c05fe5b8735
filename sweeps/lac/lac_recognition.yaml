# The LAC appendix's Table 5. Where recordings have no label of their own, their labelled intervals are the clips.
include: [lac_encoder]

variants:
  composition: {tasks: [recognition]}
  random: {method: lac, repair: false, model.views: none, train.steps: 0, tokens: false, tasks: [recognition]}

tables:
  lac_table5:
    title: "LAC Table 5: linear recognition of trimmed clips"
    rows: {random: Random, composition: LAC}

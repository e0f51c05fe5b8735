# Whether pre-training pays, with a tenth of the labels: the network of aligned statistics against its own random start.
seeds: [0, 1, 2]
tokens: false
tasks: [segmentation]
segmentation.labelled: 0.1

variants:
  random: {method: aligned_statistics, train.steps: 0}
  pretrained: {method: aligned_statistics}

tables:
  pretraining:
    title: Fine-tuning on a tenth of the labels
    rows: {random: Random start, pretrained: Pre-trained}

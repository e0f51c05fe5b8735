# The LAC appendix's Table 5 on NTU RGB+D (data=PATH, or PATH:cross-view), by accuracy over clips.
include: [lac_recognition]

tables:
  lac_table5: {metrics: [recognition_accuracy]}

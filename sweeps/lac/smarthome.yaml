# The LAC appendix's Table 5 on Toyota Smarthome (data=PATH, or PATH:cross-view-2), by accuracy's mean over classes.
include: [lac_recognition]
dims: 2

variants:
  generator: {encoder_data: synthetic}  # it trains on 3D motion, and these poses are 2D

tables:
  lac_table5: {metrics: [recognition_class_accuracy]}

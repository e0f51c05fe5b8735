# LAC on Toyota Smarthome Untrimmed (data=PATH, or PATH:cross-view), by per-frame mAP.
include: [lac_labels, lac_views]
dims: 2
rate: 25
segmentation: {window_frames: 300, overlapping: true}

variants:
  generator: {encoder_data: synthetic}  # it trains on 3D motion, and these poses are 2D

tables:
  lac_labels: &metrics {metrics: [frame_map]}
  lac_probes: *metrics
  lac_table3: *metrics

# LAC on Charades (data=PATH), by mAP at 25 points of each video.
include: [lac_labels, lac_views]
dims: 2
rate: 24
segmentation: {window_frames: 64, overlapping: true}

variants:
  generator: {encoder_data: synthetic}  # it trains on 3D motion, and these poses are 2D

tables:
  lac_labels: &metrics {metrics: [charades_map]}
  lac_probes: *metrics
  lac_table3: *metrics

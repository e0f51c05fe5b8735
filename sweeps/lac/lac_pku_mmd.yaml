# LAC on PKU-MMD (data=PATH, or PATH:cross-view), by its official event mAP.
include: [lac_labels, lac_views]
segmentation: {window_frames: 300, overlapping: false}

tables:
  lac_labels: &metrics {metrics: [official_event_map_10, official_event_map_30, official_event_map_50]}
  lac_probes: *metrics
  lac_table3: *metrics

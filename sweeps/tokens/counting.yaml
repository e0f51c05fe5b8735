# Counting repetitions, on a corpus with a repetitions.csv. counting.device_data=OTHER_CORPUS adds a second device, and
# counting.medley_data=OTHER_CORPUS motion that does not repeat.
seeds: [0]
tasks: [counting]
tokens: false

variants:
  count: {method: raw}

tables:
  counting:
    title: The share of bouts that are counted rightly, and the median error of a repetition's start in seconds
    metrics:
      [count_exact, count_within_one, count_start_error,
       count_device_exact, count_device_within_one, count_device_start_error,
       count_camera_exact, count_camera_within_one, count_camera_start_error, count_medley_share]
    rows: {count: acton count}

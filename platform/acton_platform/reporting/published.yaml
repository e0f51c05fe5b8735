# Published figures. An entry applies to test-split runs that have its `tags`, on at least `least_recordings` takes.
# A row gets the first of its `figures` for a metric that it has, with all of the `settings` and none of `unless`.
- paper: Li et al. 2021, "Towards Tokenized Human Dynamics Representation"
  tags: {acton.protocol: aistpp}
  decimals: 2
  least_recordings: 1300
  conditions: its NMI and F2 are means over K = 10 to 150, with full-size models and its own draw of test dances
  figures:
    - name: TAN, Tables 1-3
      scores: {tau: 0.80, nmi: 0.79, f2: 0.81}
      settings: &tan
        <<: &augmented
          model.augment.speed: 2
          model.augment.rotation: 18
          model.augment.translation: 0.2
          model.windows: false
        method: tan
        model.temperature: 0.1
        model.negatives: other_clips
    - name: no speed, Table 1
      scores: {tau: 0.77, nmi: 0.74, f2: 0.90}
      settings: {<<: *tan, model.augment.speed: 1}
    - name: no rotation, Table 1
      scores: {tau: 0.72, nmi: 0.58, f2: 1.66}
      settings: {<<: *tan, model.augment.rotation: 0}
    - name: no translation, Table 1
      scores: {tau: 0.76, nmi: 0.76, f2: 0.82}
      settings: {<<: *tan, model.augment.translation: 0}
    - name: all frames, Table 2
      scores: {nmi: 0.35, f2: 2.29}
      settings: {<<: *tan, model.negatives: all_frames}
    - name: raw, Table 3, section 5.2
      scores: {tau: 0.44, nmi: 0.48, f2: 1.84}
      settings: {method: raw}
    - name: TCN, Table 3
      scores: {nmi: 0.41, f2: 1.92}
      settings: {<<: *augmented, method: tcn}
    - name: TCC, Table 3
      scores: {nmi: 0.62, f2: 1.34}
      settings: {<<: *augmented, method: tcc}

# The LAC appendix gives percentages; these are shares, as ours are.
- &tsu
  paper: Yang et al. 2023, "LAC - Latent Action Composition for Skeleton-based Action Segmentation", appendix
  tags: {acton.data: tsu-cross-subject}
  decimals: 3
  least_recordings: 500
  conditions: its full-size encoder was pre-trained on Posetics, with a generator trained on Mixamo
  figures:
    - &composition
      name: LAC, Tables 3-4
      scores: {frame_map: 0.338}
      settings: &tuned
        method: lac
        model.views: composition
        segmentation.labelled: 1
        segmentation.mode: finetune
      unless: &untrained {train.steps: 0}
    - &none
      name: without composition, Table 3
      scores: {frame_map: 0.298}
      settings: {<<: *tuned, model.views: none}
      unless: *untrained
    - &mixup
      name: mix-up, Table 3
      scores: {frame_map: 0.302}
      settings: {<<: *tuned, model.views: mixup}
      unless: *untrained
    - &retargeting
      name: retargeting by another model, Table 4
      scores: {frame_map: 0.307}
      settings: {<<: *tuned, model.views: retargeting}
      unless: *untrained
- <<: *tsu
  tags: {acton.data: tsu-cross-view}
  figures:
    - {<<: *composition, scores: {frame_map: 0.219}}
    - {<<: *none, scores: {frame_map: 0.138}}
    - {<<: *mixup, scores: {frame_map: 0.167}}
    - {<<: *retargeting, scores: {frame_map: 0.175}}
- &ntu
  <<: *tsu
  tags: {acton.data: ntu60-cross-subject}
  least_recordings: 56000
  figures:
    - &random
      name: without LAC, Table 5
      scores: {recognition_accuracy: 0.391}
      settings: {<<: *untrained, method: lac}
    - &linear
      name: LAC, Table 5
      scores: {recognition_accuracy: 0.780}
      settings: {method: lac, model.views: composition}
- <<: *ntu
  tags: {acton.data: ntu60-cross-view}
  figures:
    - {<<: *random, scores: {recognition_accuracy: 0.480}}
    - {<<: *linear, scores: {recognition_accuracy: 0.839}}
- &smarthome
  <<: *tsu
  tags: {acton.data: smarthome-cross-subject}
  least_recordings: 16000
  conditions: >-
    its full-size encoder was pre-trained on Posetics, with a generator trained on Mixamo; it does not name its metric,
    which is taken here to be the dataset's usual mean over classes
  figures:
    - {<<: *random, scores: {recognition_class_accuracy: 0.246}}
    - {<<: *linear, scores: {recognition_class_accuracy: 0.479}}
- <<: *smarthome
  tags: {acton.data: smarthome-cross-view-2}
  least_recordings: 9000
  figures:
    - {<<: *random, scores: {recognition_class_accuracy: 0.207}}
    - {<<: *linear, scores: {recognition_class_accuracy: 0.511}}

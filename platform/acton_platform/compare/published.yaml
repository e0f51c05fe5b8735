# Published figures. A paper applies to test-split runs whose tag acton.protocol is `protocol`, on at least
# `least_recordings` takes. A row gets the first of its `figures` whose settings it has all of.
- paper: Li et al. 2021, "Towards Tokenized Human Dynamics Representation"
  protocol: aistpp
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

# Trains the lifter that ships with acton, and scores both. Run it in the folder that holds these corpora: see
# docs/lifting.md. With data=CORPUS the same training is scored on that corpus's test split.
data: aistpp:cross-subject
size: small
tokens: false
tasks: [lifting]

variants:
  trained:
    method: lifter
    train.steps: 2000
    encoder_data: [aistpp:cross-subject, dance190, precog, rehab_vicon, rehab_kinect, cmu, synthetic]
  shipped: {method: raw}

tables:
  lifting:
    title: The mean error of a lifted joint, in centimetres
    metrics: [lift_error, lift_error_any_camera, lift_error_no_feet, flat_error]
    rows: {trained: Trained by this sweep, shipped: The shipped lifter}

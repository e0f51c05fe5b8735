# The LAC appendix's Table 1. With dims=2, the probes tell whether view and motion have come apart.
variants:
  generator: {method: lac_generator, repair: false, tokens: false, tasks: [retargeting]}
  generator_velocity: {encoder: generator, model.invariance: 0, tokens: false, tasks: [retargeting]}
  generator_triplet: {encoder: generator_velocity, model.velocity: 0, tokens: false, tasks: [retargeting]}
  generator_reconstruction: {encoder: generator_triplet, model.triplet: 0, tokens: false, tasks: [retargeting]}
  generator_plain: {encoder: generator, model.plain: true, tokens: false, tasks: [retargeting]}

tables:
  lac_table1:
    title: "LAC Table 1: the generator's losses, with errors in square centimetres"
    metrics: [retarget_mse, copy_mse, directions_mse, same_view_retarget_mse, same_view_copy_mse, same_view_directions_mse]
    rows: &generators
      generator_plain: A plain autoencoder
      generator_reconstruction: Reconstruction only
      generator_triplet: With the triplet loss
      generator_velocity: With the triplet and velocity losses
      generator: With our invariance loss too (not at size=paper)
  lac_parts:
    title: What linear probes read from the generator's two parts
    metrics: [view_from_static, view_from_motion, identity_from_motion, identity_from_static]
    rows: *generators

# LAC's generator and its pre-training, which the other LAC sweeps start from.
variants:
  generator: {method: lac_generator, repair: false, tokens: false, tasks: [retargeting]}
  composition: {method: lac, repair: false, needs: {generator: generator}, tokens: false}

# Genre classification: the TAN paper's Figure 3, and the accuracy column of its Table 3.
include: [table3]
tasks: [genre]

variants:
  raw: {genre.skeletons: true}
  smq: {method: smq, repair: false}

tables:
  table3:
    title: "Table 3: methods, with genre accuracy at K = 100"
    metrics: [nmi, f2, genre_accuracy@100]
    rows: {smq: SMQ}

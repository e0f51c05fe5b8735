# Action detection with every method: the TAN paper's detector (votes) and the soft one, under both APs.
include: [table3]
tasks: [detection]

variants:
  smq: {method: smq, repair: false}

tables:
  table3:
    title: "Table 3: methods, with mAP_a at IoU 0.5"
    metrics: [nmi, f2, votes_map_a_50, soft_map_a_50]
    rows: &methods
      raw: Raw coordinates
      tcn: TCN
      tcc: TCC
      tan: TAN
      tan_one_pass: TAN in one pass
      tan_windows: TAN in windows
      window_statistics: Window statistics
      invariant_statistics: Invariant statistics (the default)
      phased_statistics: Phased statistics
      smq: SMQ
  votes:
    title: "The paper's detector, by the usual AP"
    metrics:
      [votes_map_a_10, votes_map_a_30, votes_map_a_50, votes_map_a_70,
       votes_map_v_10, votes_map_v_30, votes_map_v_50, votes_map_v_70]
    rows: *methods
  votes_official:
    title: "The paper's detector, by PKU-MMD's official AP"
    metrics:
      [votes_official_map_a_10, votes_official_map_a_30, votes_official_map_a_50, votes_official_map_a_70,
       votes_official_map_v_10, votes_official_map_v_30, votes_official_map_v_50, votes_official_map_v_70]
    rows: *methods
  soft:
    title: "The soft detector, by the usual AP"
    metrics:
      [soft_map_a_10, soft_map_a_30, soft_map_a_50, soft_map_a_70,
       soft_map_v_10, soft_map_v_30, soft_map_v_50, soft_map_v_70]
    rows: *methods
  soft_official:
    title: "The soft detector, by PKU-MMD's official AP"
    metrics:
      [soft_official_map_a_10, soft_official_map_a_30, soft_official_map_a_50, soft_official_map_a_70,
       soft_official_map_v_10, soft_official_map_v_30, soft_official_map_v_50, soft_official_map_v_70]
    rows: *methods

# The TAN paper on PKU-MMD (data=PATH): its Table 3's last columns and its Table 4, with the other detection tables.
include: [detection]

tables:
  table3:
    title: "Table 3: methods on PKU-MMD, with the official mAP_a at IoU 0.3"
    metrics: [nmi, f2, votes_official_map_a_30]
  table4:
    title: "Table 4: the official mAP_a by IoU"
    metrics: [votes_official_map_a_10, votes_official_map_a_30, votes_official_map_a_50, votes_official_map_a_70]
    rows: {tan: TAN, invariant_statistics: Invariant statistics (the default)}

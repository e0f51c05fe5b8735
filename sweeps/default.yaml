# The TAN paper's Tables 1, 2 and 3. They share the variant `tan`, which is trained once.
include: [table1, table2, table3]

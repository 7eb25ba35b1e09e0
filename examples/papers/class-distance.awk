# Reads a measure (id, weight, label) and then the gram table of the same points, both as CSV. Writes each point's weight
# and its mean distance from the others of its class in the kernel's feature space. K has a constant diagonal.

NR == FNR { split($0, cell, ","); id[FNR - 1] = cell[1]; weight[FNR - 1] = cell[2]; label[FNR - 1] = cell[3]; next }
FNR == 1 { print "id,weight,distance"; next }
{
  i = FNR - 1
  split($0, quoted, "\"")
  n = split(substr(quoted[2], 2, length(quoted[2]) - 2), k, ",")
  sum = count = 0
  for (j = 1; j <= n; j++)
    if (j != i && label[j] == label[i]) { sum += sqrt(2 * (k[i] - k[j])); count++ }
  print id[i] "," weight[i] "," sum / count
}

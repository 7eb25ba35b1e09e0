# Reads predictions by point, and then the dataset that noisy-copies.awk made, both as CSV.
# Keeps the clean images, and the copies that are misclassified although their originals are not.

BEGIN { FS = "," }
NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
NR == FNR { right[$column["id"]] = ($column["prediction"] > 0) == ($column["label"] == 9); next }
FNR == 1 || $1 < 100000 || (!right[$1] && right[$1 - 100000])

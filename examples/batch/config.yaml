# Every dataset is run with every kernel, bandwidth, seed and curve.
# Names may hold letters, digits, ".", "_" and "-". Paths start from the working folder.

# The arguments of "krr ingest". Each seed draws its own --subsample.
datasets:
  digits: ../../testdata/digits.csv --label digit --subsample 1000
  penguins: ../../testdata/penguins.csv --label species --subsample 300

# The flags of "krr gram". A kernel whose flags hold {bandwidth} is run with each bandwidth.
kernels:
  laplace: --kernel laplace --bandwidth {bandwidth}
  rbf: --kernel rbf --bandwidth {bandwidth}
  ntk: --kernel ntk --hidden-layers 2

bandwidths: [0.5x, 1x, 2x]

seeds: [0, 1, 2]

# The flags of "krr curve". One spectrum serves them all.
curves:
  best: --samples 25,50,100,200 --ridge best
  ridges: --samples 25,50,100,200 --ridge 1e-6:1:7

results: results

# The program, if it is not on the PATH.
krr: krr

# A job gets one thread for each so many floating-point operations.
# On a cluster, max_threads must not pass the cores of a node.
flops_per_thread: 1e10
max_threads: 8

# The memory asked for each "krr ingest", whose need is not known until the files are read.
ingest_mem_mb: 2000

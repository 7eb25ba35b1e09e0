# Reads a dataset as CSV (id, x, y, label), and follows each image with a copy under Gaussian noise
# of standard deviation sd. The copy is never trained on, and its id is greater by 100000.

# The generator is spelt out (Park and Miller's), since each awk has its own rand().
function uniform() {
  state = (48271 * (state ? state : 1)) % 2147483647
  return state / 2147483647
}
function gaussian(  radius) {
  radius = sqrt(-2 * log(uniform()))
  return radius * cos(6.283185307 * uniform())
}

BEGIN { FS = "\"" }
NR == 1 { print $0 ",image,train_weight,test_weight"; next }
{
  print $0 ",clean,1,1"
  n = split(substr($2, 2, length($2) - 2), pixel, ",")
  printf "%d,\"[", $1 + 100000
  for (i = 1; i <= n; i++) printf "%s%.6f", (i > 1 ? "," : ""), pixel[i] + sd * gaussian()
  print "]\",\"" $4 "\"" $5 ",adversarial,0,1"
}

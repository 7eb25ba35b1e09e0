// A stand-in for libcudart, libcublas and libcusolver, on top of OpenBLAS. .ci/check-cuda builds it.
//
// It aborts on any misuse: a wrong argument, a range outside an allocation, a call from a second thread.
// Its addresses cannot be read by the host, and whatever the real libraries leave undefined is NaN.
//
//   FAKE_CUDA_MEMORY=BYTES           the card's memory (default 8 GB)
//   FAKE_CUDA_FAIL=SYMBOL:N:STATUS   the Nth call since this was set returns that status; the symbol
//                                    "info" sets a routine's info instead
//   FAKE_CUDA_LOG=FILE               each call appends its symbol, and the allocations live after it
#define _GNU_SOURCE
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

void dgemm_(const char *, const char *, int *, int *, int *, const double *, double *, int *, double *, int *, const double *, double *, int *, size_t, size_t);
void dpotrf_(const char *, int *, double *, int *, int *, size_t);
void dtrtri_(const char *, const char *, int *, double *, int *, int *, size_t, size_t);
void dsyevd_(const char *, const char *, int *, double *, int *, double *, double *, int *, int *, int *, int *, size_t, size_t);

#define REQUIRE(condition) \
  do { if (!(condition)) { fprintf(stderr, "fake CUDA: %s needs %s\n", __func__, #condition); abort(); } } while (0)

// Every function starts with ENTER, which may fail it, and ends with LEAVE.
#define ENTER do { int status = enter(__func__); if (status) return leave(__func__, status); } while (0)
#define LEAVE return leave(__func__, 0)

enum { TO_DEVICE = 1, TO_HOST = 2, R_64F = 1, LOWER = 0, UPPER = 1, HOST_BYTES = 100, BLOCKS = 64 };

static struct block { char *address, *content; size_t size; } blocks[BLOCKS];
static size_t used;
static int live;
static char blas, solver, params;  // a handle is the address of one of these, which is 1 once it is created

static size_t capacity(void) {
  const char *bytes = getenv("FAKE_CUDA_MEMORY");
  return bytes ? (size_t)atof(bytes) : 8000000000;
}

static int injected(const char *symbol) {
  static char rule[100];
  static int calls;
  const char *now = getenv("FAKE_CUDA_FAIL");
  char name[100];
  int nth, status;
  if (strcmp(rule, now ? now : "")) {
    snprintf(rule, sizeof rule, "%s", now ? now : "");
    calls = 0;
  }
  return sscanf(rule, "%99[^:]:%d:%d", name, &nth, &status) == 3 && !strcmp(name, symbol) && ++calls == nth ? status : 0;
}

static int enter(const char *symbol) {
  static pthread_t first;
  static int started;
  if (!started) first = pthread_self(), started = 1;
  REQUIRE(pthread_equal(first, pthread_self()));
  return injected(symbol);
}

static int leave(const char *symbol, int status) {
  const char *path = getenv("FAKE_CUDA_LOG");
  if (path) {
    FILE *log = fopen(path, "a");
    REQUIRE(log);
    fprintf(log, "%s %d\n", symbol, live);
    fclose(log);
  }
  return status;
}

static struct block *holder(const void *pointer) {
  const char *p = pointer;
  for (struct block *b = blocks; b < blocks + BLOCKS; b++)
    if (b->address && p >= b->address && p < b->address + b->size) return b;
  return NULL;
}

// content returns the memory behind a range of device addresses.
static void *content(const void *p, size_t bytes) {
  struct block *b = holder(p);
  REQUIRE(b && bytes <= b->size - ((const char *)p - b->address));
  return b->content + ((const char *)p - b->address);
}

static double *matrix(const void *p, int64_t rows, int64_t cols, int64_t ld) {
  REQUIRE(rows > 0 && cols > 0 && ld >= rows && (uintptr_t)p % 8 == 0);
  return content(p, 8 * (ld * (cols - 1) + rows));
}

int cudaMemGetInfo(size_t *available, size_t *total) {
  ENTER;
  *total = capacity(), *available = capacity() - used;
  LEAVE;
}

int cudaMalloc(void **p, size_t size) {
  ENTER;
  if (used + size > capacity()) return leave(__func__, 2);
  REQUIRE(size > 0 && live < BLOCKS);
  struct block *b = blocks;
  while (b->address) b++;
  *b = (struct block){mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), malloc(size), size};
  REQUIRE(b->address != MAP_FAILED && b->content);
  memset(b->content, 0xff, size);
  *p = b->address, used += size, live++;
  LEAVE;
}

// Even a call that fails frees the block, so that any block left over is the caller's fault.
int cudaFree(void *p) {
  int status = enter(__func__);
  struct block *b = holder(p);
  REQUIRE(b && b->address == p);
  munmap(b->address, b->size), free(b->content);
  b->address = NULL, used -= b->size, live--;
  return leave(__func__, status);
}

int cudaMemcpy(void *to, const void *from, size_t bytes, int kind) {
  ENTER;
  REQUIRE(kind == TO_DEVICE ? !holder(from) : kind == TO_HOST && !holder(to));
  memcpy(kind == TO_DEVICE ? content(to, bytes) : to, kind == TO_HOST ? content(from, bytes) : from, bytes);
  LEAVE;
}

int cublasCreate_v2(char **handle) { ENTER; *(*handle = &blas) = 1; LEAVE; }
int cusolverDnCreate(char **handle) { ENTER; *(*handle = &solver) = 1; LEAVE; }
int cusolverDnCreateParams(char **handle) { ENTER; *(*handle = &params) = 1; LEAVE; }

int cublasDgemm_v2_64(char *handle, int opA, int opB, int64_t m, int64_t n, int64_t k, const double *alpha,
                      void *a, int64_t lda, void *b, int64_t ldb, const double *beta, void *c, int64_t ldc) {
  ENTER;
  REQUIRE(handle == &blas && blas && (opA == 0 || opA == 1) && (opB == 0 || opB == 1));
  REQUIRE(!holder(alpha) && !holder(beta) && holder(c) != holder(a) && holder(c) != holder(b));
  dgemm_(opA ? "T" : "N", opB ? "T" : "N", &(int){m}, &(int){n}, &(int){k}, alpha, matrix(a, opA ? k : m, opA ? m : k, lda), &(int){lda},
         matrix(b, opB ? n : k, opB ? k : n, ldb), &(int){ldb}, beta, matrix(c, m, n, ldc), &(int){ldc}, 1, 1);
  LEAVE;
}

// triangle checks what cuSOLVER's functions have in common, and returns their matrix.
static double *triangle(char *handle, int uplo, int64_t n, int type, void *a, int64_t lda) {
  REQUIRE(handle == &solver && solver && (uplo == LOWER || uplo == UPPER) && type == R_64F);
  return matrix(a, n, n, lda);
}

static void spoilOtherTriangle(double *a, int uplo, int64_t n, int64_t lda) {
  for (int64_t j = 0; j < n; j++)
    for (int64_t i = uplo == UPPER ? j + 1 : 0; i < (uplo == UPPER ? n : j); i++) a[j * lda + i] = NAN;
}

// finish checks a routine's workspaces, spoils them, and stores its info.
static void finish(void *a, size_t wanted, void *work, size_t bytes, void *host, size_t hostBytes, void *info, int result) {
  REQUIRE(bytes >= wanted && hostBytes >= HOST_BYTES && !holder(host));
  REQUIRE(holder(work) != holder(a) && holder(info) != holder(a) && holder(info) != holder(work));
  memset(content(work, bytes), 0xff, bytes), memset(host, 0xff, hostBytes);
  int forced = injected("info");
  *(int *)content(info, sizeof(int)) = forced ? forced : result;
}

// The workspaces. The first is that of the real library; the last is empty, as a real one may be.
static size_t syevdBytes(int64_t n) { return 4 * 8 * n * n; }
static size_t potrfBytes(int64_t n) { return 8 * n; }
enum { TRTRI_BYTES = 0 };

int cusolverDnXpotrf_bufferSize(char *handle, char *p, int uplo, int64_t n, int type, void *a, int64_t lda, int compute, size_t *bytes, size_t *hostBytes) {
  ENTER;
  REQUIRE(triangle(handle, uplo, n, type, a, lda) && p == &params && params && compute == R_64F);
  *bytes = potrfBytes(n), *hostBytes = HOST_BYTES;
  LEAVE;
}

int cusolverDnXpotrf(char *handle, char *p, int uplo, int64_t n, int type, void *a, int64_t lda, int compute,
                     void *work, size_t bytes, void *host, size_t hostBytes, void *info) {
  ENTER;
  REQUIRE(p == &params && params && compute == R_64F);
  double *m = triangle(handle, uplo, n, type, a, lda);
  int result;
  dpotrf_(uplo == UPPER ? "U" : "L", &(int){n}, m, &(int){lda}, &result, 1);
  spoilOtherTriangle(m, uplo, n, lda);
  finish(a, potrfBytes(n), work, bytes, host, hostBytes, info, result);
  LEAVE;
}

int cusolverDnXtrtri_bufferSize(char *handle, int uplo, int unit, int64_t n, int type, void *a, int64_t lda, size_t *bytes, size_t *hostBytes) {
  ENTER;
  REQUIRE(triangle(handle, uplo, n, type, a, lda) && (unit == 0 || unit == 1));
  *bytes = TRTRI_BYTES, *hostBytes = HOST_BYTES;
  LEAVE;
}

int cusolverDnXtrtri(char *handle, int uplo, int unit, int64_t n, int type, void *a, int64_t lda,
                     void *work, size_t bytes, void *host, size_t hostBytes, void *info) {
  ENTER;
  REQUIRE(unit == 0 || unit == 1);
  double *m = triangle(handle, uplo, n, type, a, lda);
  int result;
  dtrtri_(uplo == UPPER ? "U" : "L", unit ? "U" : "N", &(int){n}, m, &(int){lda}, &result, 1, 1);
  spoilOtherTriangle(m, uplo, n, lda);
  finish(a, TRTRI_BYTES, work, bytes, host, hostBytes, info, result);
  LEAVE;
}

int cusolverDnXsyevd_bufferSize(char *handle, char *p, int vectors, int uplo, int64_t n, int type, void *a, int64_t lda,
                                int typeW, void *w, int compute, size_t *bytes, size_t *hostBytes) {
  ENTER;
  REQUIRE(triangle(handle, uplo, n, type, a, lda) && matrix(w, n, 1, n));
  REQUIRE(p == &params && params && (vectors == 0 || vectors == 1) && typeW == R_64F && compute == R_64F);
  *bytes = syevdBytes(n), *hostBytes = HOST_BYTES;
  LEAVE;
}

int cusolverDnXsyevd(char *handle, char *p, int vectors, int uplo, int64_t n, int type, void *a, int64_t lda,
                     int typeW, void *w, int compute, void *work, size_t bytes, void *host, size_t hostBytes, void *info) {
  ENTER;
  REQUIRE(p == &params && params && (vectors == 0 || vectors == 1) && typeW == R_64F && compute == R_64F && holder(w) != holder(a));
  double *m = triangle(handle, uplo, n, type, a, lda);
  int result, doubles = 2 * n * n + 200 * n, ints = 5 * n + 3;
  double *scratch = malloc(sizeof(double) * doubles);
  int *indices = malloc(sizeof(int) * ints);
  REQUIRE(scratch && indices);
  dsyevd_(vectors ? "V" : "N", uplo == UPPER ? "U" : "L", &(int){n}, m, &(int){lda}, matrix(w, n, 1, n), scratch, &doubles, indices, &ints, &result, 1, 1);
  free(scratch), free(indices);
  if (!vectors) memset(m, 0xff, 8 * (lda * (n - 1) + n));
  finish(a, syevdBytes(n), work, bytes, host, hostBytes, info, result);
  LEAVE;
}

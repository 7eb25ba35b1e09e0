package cuda

import (
	"cmp"
	"fmt"
	"unsafe"
)

// The libraries are column-major, so they see each matrix transposed, and its lower triangle as their upper one.
const (
	toDevice, toHost       = 1, 2 // cudaMemcpyKind
	double                 = 1    // CUDA_R_64F
	upper                  = 1    // CUBLAS_FILL_MODE_UPPER
	nonUnit                = 0    // CUBLAS_DIAG_NON_UNIT
	noVectors, withVectors = 0, 1 // cusolverEigMode_t
	plain, transposed      = 0, 1 // cublasOperation_t
)

// address is a place in the GPU's memory, or a library's handle.
type address = uintptr

// The libraries' functions. Each returns a status, which is 0 on success.
var (
	malloc     func(p *address, bytes uintptr) int32
	free       func(p address) int32
	copyIn     func(to address, from unsafe.Pointer, bytes uintptr, kind int32) int32
	copyOut    func(to unsafe.Pointer, from address, bytes uintptr, kind int32) int32
	memoryInfo func(free, total *uintptr) int32

	createBLAS func(handle *address) int32
	gemm       func(handle address, opA, opB int32, m, n, k int64, alpha *float64, a address, lda int64, b address, ldb int64, beta *float64, c address, ldc int64) int32

	createSolver, createParams func(handle *address) int32

	syevdSize func(handle, params address, job, uplo int32, n int64, typeA int32, a address, lda int64, typeW int32, w address, compute int32, workBytes, hostBytes *uintptr) int32
	syevd     func(handle, params address, job, uplo int32, n int64, typeA int32, a address, lda int64, typeW int32, w address, compute int32, work address, workBytes uintptr, host *byte, hostBytes uintptr, info address) int32
	potrfSize func(handle, params address, uplo int32, n int64, typeA int32, a address, lda int64, compute int32, workBytes, hostBytes *uintptr) int32
	potrf     func(handle, params address, uplo int32, n int64, typeA int32, a address, lda int64, compute int32, work address, workBytes uintptr, host *byte, hostBytes uintptr, info address) int32
	trtriSize func(handle address, uplo, diagonal int32, n int64, typeA int32, a address, lda int64, workBytes, hostBytes *uintptr) int32
	trtri     func(handle address, uplo, diagonal int32, n int64, typeA int32, a address, lda int64, work address, workBytes uintptr, host *byte, hostBytes uintptr, info address) int32
)

// library is a file of CUDA 13: the symbol of each of its functions, and the meaning of its statuses.
type library struct {
	file     string
	symbols  map[any]string
	statuses map[int32]string
}

const (
	outOfMemory = "the GPU is out of memory"
	refused     = "the library refuses this size"
	notStarted  = "the library could not start on this GPU"
	tooOld      = "the library does not support this GPU"
	crashed     = "the work failed on the GPU"
)

var (
	cudart = library{
		"libcudart.so.13",
		map[any]string{&malloc: "cudaMalloc", &free: "cudaFree", &copyIn: "cudaMemcpy", &copyOut: "cudaMemcpy", &memoryInfo: "cudaMemGetInfo"},
		map[int32]string{
			2: outOfMemory, 34: "the NVIDIA driver is only a stub", 35: "the NVIDIA driver is missing, or too old for CUDA 13",
			46: "the GPU is busy or unavailable", 100: "no NVIDIA GPU is visible",
		},
	}
	cublas = library{
		"libcublas.so.13",
		map[any]string{&createBLAS: "cublasCreate_v2", &gemm: "cublasDgemm_v2_64"},
		map[int32]string{1: notStarted, 3: outOfMemory, 7: refused, 8: tooOld, 13: crashed, 15: refused},
	}
	cusolver = library{
		"libcusolver.so.12",
		map[any]string{
			&createSolver: "cusolverDnCreate", &createParams: "cusolverDnCreateParams",
			&syevdSize: "cusolverDnXsyevd_bufferSize", &syevd: "cusolverDnXsyevd",
			&potrfSize: "cusolverDnXpotrf_bufferSize", &potrf: "cusolverDnXpotrf",
			&trtriSize: "cusolverDnXtrtri_bufferSize", &trtri: "cusolverDnXtrtri",
		},
		map[int32]string{1: notStarted, 2: outOfMemory, 3: refused, 4: tooOld, 6: crashed, 9: refused},
	}
	libraries = []library{cudart, cublas, cusolver}
)

// check turns the status of a call to a function, given by its variable's address, into an error.
func check(function any, status int32) error {
	if status == 0 {
		return nil
	}
	var symbol, cause string
	for _, l := range libraries {
		if name, ok := l.symbols[function]; ok {
			symbol, cause = name, l.statuses[status]
		}
	}
	return fmt.Errorf("%s (%s gave status %d)", cmp.Or(cause, "CUDA reports an error"), symbol, status)
}

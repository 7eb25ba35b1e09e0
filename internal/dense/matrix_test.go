package dense_test

import (
	"runtime"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
)

func TestALargeMatrixIsZeroInMemoryThatWasUsedBefore(t *testing.T) {
	for _, cols := range []int{2999, 2903, 2903} {
		m := dense.New(2903, cols)
		for i := len(m.Data) - 1; i >= 0; i -= 101 {
			if m.Data[i] != 0 {
				t.Fatalf("entry %d of %d is %g", i, len(m.Data), m.Data[i])
			}
			m.Data[i] = 1
		}
		runtime.GC()
	}
}

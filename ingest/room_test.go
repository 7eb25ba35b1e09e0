package ingest

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

// counted is a source whose header gives a number of rows, true or not.
type counted struct {
	*batched
	rows int64
}

func (c counted) Header(ctx context.Context) (Header, error) {
	h, err := c.batched.Header(ctx)
	h.Rows = c.rows
	return h, err
}

func TestKnowingTheRowCountChangesNothing(t *testing.T) {
	const n = 50
	whole := schemas.Lists("v", dense.Wrap(n, 3, series("", 3*n, ofRow(math.Sin)).Floats))
	copy(whole.Lists.Row(9), whole.Lists.Row(30))
	for j := range 3 { // a repeat only once rows have unit length
		whole.Lists.Set(10, j, 2*whole.Lists.At(30, j))
	}
	gapped := whole
	gapped.Null = make([]bool, n)
	gapped.Null[20] = true
	before := slices.Clone(whole.Lists.Data)
	for _, c := range []schemas.Column{whole, gapped} {
		for _, o := range []Options{{Scale: ScaleUnit}, {Scale: ScaleStandard, Missing: MissingMean}, {Keep: []string{"v"}, Features: []string{"v"}}} {
			want := must(t, Of(inBatches(7, c)), o)
			for _, claim := range []int64{n, n - 10, n + 10} {
				same(t, "the dataset", must(t, Of(counted{inBatches(7, c), claim}), o), want)
			}
		}
	}
	same(t, "the source", whole.Lists.Data, before)
}

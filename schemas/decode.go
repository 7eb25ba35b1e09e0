package schemas

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/simd"
)

// decoder takes typed columns out of a table and keeps the first error. An
// absent column is empty. Messages count rows from 1.
type decoder struct {
	table Table
	err   error
}

func (d *decoder) fail(err error) { d.err = cmp.Or(d.err, err) }

// numbers returns a column of numbers, with NaN for null.
func (d *decoder) numbers(name string) []float64 {
	values, err := d.table.Numbers(name)
	d.fail(err)
	return values
}

// wholes returns a column of whole numbers, which pandas may have turned into floats.
func (d *decoder) wholes(name string) []int64 {
	if c, ok := d.table.Column(name); !ok || c.Type == Int && c.Null == nil {
		return c.Ints
	}
	wholes := make([]int64, d.table.Len())
	for i, v := range d.numbers(name) {
		if v != math.Trunc(v) || math.Abs(v) > 1<<53 {
			d.fail(fmt.Errorf("row %d: %q is %s, not a whole number", i+1, name, describe(v)))
		}
		wholes[i] = int64(v)
	}
	return wholes
}

// constant returns the value that a column repeats on every row, or 0 without the column.
func (d *decoder) constant(name string) float64 {
	values := d.numbers(name)
	for i, v := range values {
		if v != values[0] {
			d.fail(fmt.Errorf("row %d: %q is %s, but it must be the same number on every row", i+1, name, describe(v)))
		}
	}
	if len(values) == 0 {
		return 0
	}
	return values[0]
}

// matrix returns a list column. A column of plain numbers counts as lists of one.
func (d *decoder) matrix(name string) Matrix {
	c, ok := d.table.Column(name)
	if !ok {
		return Matrix{}
	}
	if c.Type != List {
		values := d.numbers(name)
		return dense.Wrap(len(values), 1, values)
	}
	for i, null := range c.Null {
		if null {
			d.fail(fmt.Errorf("row %d: %q is null; drop that row or fill it in", i+1, name))
		}
	}
	return c.Lists
}

// describe names a number in a message.
func describe(v float64) string {
	if math.IsNaN(v) {
		return "null or NaN"
	}
	return fmt.Sprint(v)
}

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// checkFinite refuses a matrix that holds NaN or an infinity.
func checkFinite(name string, m Matrix) error {
	const batch = 64
	if err := checkShape(name, m); err != nil {
		return err
	}
	return parallel.Try(context.Background(), (m.Rows+batch-1)/batch, func(b int) error {
		for i := b * batch; i < min(m.Rows, (b+1)*batch); i++ {
			if simd.SurelyFinite(m.Row(i)) {
				continue
			}
			for j, v := range m.Row(i) {
				if !finite(v) {
					return fmt.Errorf("row %d: entry %d of %q is %s; drop that row or fill in a finite number",
						i+1, j+1, name, describe(v))
				}
			}
		}
		return nil
	})
}

// checkNonNegative refuses values that are negative, NaN or infinite.
func checkNonNegative(name string, values ...float64) error {
	for i, v := range values {
		if v < 0 || !finite(v) {
			return fmt.Errorf("row %d: %q is %s; it must be a finite number, zero or more", i+1, name, describe(v))
		}
	}
	return nil
}

// checkLength refuses an optional column that is present with the wrong number of rows.
func checkLength(name string, have, want int) error {
	if have != 0 && have != want {
		return fmt.Errorf("%q has %d rows and the table has %d", name, have, want)
	}
	return nil
}

// Sequence returns 0, 1, …, n−1: the ids of n points in their order.
func Sequence(n int) []int64 {
	values := make([]int64, max(n, 0))
	for i := range values {
		values[i] = int64(i)
	}
	return values
}

package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/schemas"
)

// builder turns the rows that were gathered into a dataset.
type builder struct {
	*plan
	pieces                        pieces // training rows, then test rows
	unlabelled, pool              pieces
	blocks                        []block // the features
	numbered                      int64
	missingCategories, oddColumns int
	seq                           []int64
	measure                       []float64 // the training measure
	// testFrom is the place in the stream of the first row that came from a test source, or −1.
	testFrom int64
}

func (b *builder) dataset(ctx context.Context) (d schemas.Dataset, err error) {
	if d.ID, err = b.ids(); err != nil {
		return d, err
	}
	b.weigh(&d.Points)
	if d.TrainWeight != nil && slices.Max(d.TrainWeight) == 0 {
		return d, errors.New("no row has any train_weight; give at least one a positive value")
	}
	b.measure = d.TrainMeasure()
	groups, err := b.groupByColumns()
	if err != nil {
		return d, err
	}
	features := b.features
	if len(b.pool) > 0 {
		features = b.featuresWithPool
	}
	if err := features(ctx, &d); err != nil {
		return d, err
	}
	var coding schemas.Preparation
	if err := b.answers(ctx, &d.Points, cmp.Or(d.Preparation, &coding)); err != nil {
		return d, err
	}
	if err := b.groupByFeatures(ctx, groups, &d); err != nil {
		return d, err
	}
	d.Carried = b.carry(b.pieces, d.Carried)
	return b.inOrder(d), b.inherit(&d)
}

func (b *builder) fromTestSource(row int) bool { return b.testFrom >= 0 && b.seq[row] >= b.testFrom }

// ids returns the rows' places, or a dataset table's own ids. Rows from a test source continue the count.
func (b *builder) ids() ([]int64, error) {
	i := b.one(identity)
	if i < 0 {
		return b.seq, nil
	}
	c := b.pieces.column(i)
	ids := slices.Clone(c.Ints)
	if c.Type != schemas.Int {
		const remedy = "a dataset's ids are whole numbers, so rename that column or name it in `Drop`"
		values, err := numbersOf(b.slots[i], c, b.pieces.place, remedy)
		if err != nil {
			return nil, err
		}
		for row, v := range values {
			if !whole(v) {
				return nil, fmt.Errorf(`row %d: "id" is %g; %s`, b.seq[row]+1, v, remedy)
			}
			ids = append(ids, int64(v))
		}
	}
	next, taken := b.testFrom, make(map[int64]bool, len(ids))
	for row, id := range ids {
		switch {
		case b.fromTestSource(row):
			ids[row] = next + b.seq[row] - b.testFrom
		case taken[id]:
			return nil, fmt.Errorf("row %d repeats id %d; give `Drop` id to number the rows afresh", b.seq[row]+1, id)
		default:
			next, taken[id] = max(next, id+1), true
		}
	}
	return ids, nil
}

// weigh sets the weights. With a test source, training covers only the other rows and testing only its own.
func (b *builder) weigh(p *schemas.Points) {
	column := func(r role) (values []float64) {
		for _, piece := range b.pieces {
			values = append(values, b.weights(piece, r)...)
		}
		return values
	}
	if p.TrainWeight = column(trainWeight); b.testFrom >= 0 || !b.testApart {
		p.TestWeight = column(testWeight)
	}
	for flag, name := range map[string]string{"train-weight": b.TrainWeight, "test-weight": b.TestWeight} {
		if name != "" {
			b.step.Set(flag, name)
		}
	}
	if b.testFrom < 0 {
		return
	}
	for _, weights := range []*[]float64{&p.TrainWeight, &p.TestWeight} {
		if *weights == nil {
			*weights = slices.Repeat([]float64{1}, len(b.seq))
		}
	}
	for row := range b.seq {
		if b.fromTestSource(row) {
			p.TrainWeight[row] = 0
		} else {
			p.TestWeight[row] = 0
		}
	}
}

// carry adds the kept columns after the label, with "kept_" before each name that is taken.
func (p *plan) carry(raw pieces, carried []schemas.Column) []schemas.Column {
	for _, i := range p.with(kept) {
		c := raw.column(i)
		if p.slots[i].Untyped && !p.applying {
			c = Retyped(c)
		}
		c.Name = p.slots[i].Name
		if c.Name == "" || schemas.Reserved(c.Name) || indexName.MatchString(c.Name) && c.Name[0] == '_' {
			c.Name = "kept_" + cmp.Or(c.Name, "index")
		}
		if carried = schemas.Beside(carried, c); carried[len(carried)-1].Name == "label" {
			carried = slices.Insert(carried[:len(carried)-1], 0, c)
		}
	}
	return carried
}

// inOrder restores the source's order when a table's own test rows lay among its training rows.
func (b *builder) inOrder(d schemas.Dataset) schemas.Dataset {
	if slices.IsSorted(b.seq) {
		return d
	}
	order := dense.Sequence(len(b.seq))
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(b.seq[i], b.seq[j]) })
	d.Points, d.X = d.Take(order), d.X.Take(order, nil)
	return d
}

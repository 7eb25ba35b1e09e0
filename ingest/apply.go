package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/parallel"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
)

// Apply prepares new rows as a dataset's training rows were, and hands them to each in
// batches, so any number take little memory. A batch has X, which is valid during the call, the columns
// named in keep, and for ids the rows' places from 0. No row is dropped: a missing value is filled, a new
// category is all zeros, and the warnings say so. Columns are matched by name, and the answers need not be there.
func Apply(ctx context.Context, preparation schemas.Preparation, sources []Source, keep []string, each func(schemas.Dataset) error) (warnings []string, err error) {
	ctx = job.OrBackground(ctx)
	s, preparation, err := openToApply(ctx, preparation, Split{Sources: sources}, each)
	if err != nil {
		return nil, err
	}
	return s.applyToAll(ctx, preparation, keep, each)
}

// openToApply opens new rows, and returns what is left of the preparation to apply to them.
func openToApply(ctx context.Context, preparation schemas.Preparation, split Split, each func(schemas.Dataset) error) (*stream, schemas.Preparation, error) {
	if err := preparation.Validate(); err != nil {
		return nil, preparation, fmt.Errorf("the preparation: %w", err)
	}
	if len(split.Sources) == 0 || slices.Contains(split.Sources, nil) || each == nil {
		return nil, preparation, errors.New("there must be sources to read, and a function to take their rows")
	}
	s, err := openStream(ctx, split)
	if err != nil {
		return nil, preparation, err
	}
	if preparation, err = remainder(preparation, s.main.header); err != nil {
		err = s.main.blame(err)
	}
	return s, preparation, err
}

func (s *stream) applyToAll(ctx context.Context, preparation schemas.Preparation, keep []string, each func(schemas.Dataset) error) ([]string, error) {
	p, err := planOf(preparation, s.main.header, keep)
	if err != nil {
		return nil, s.main.blame(err)
	}
	if err := s.bind(p, false); err != nil {
		return nil, err
	}
	return s.apply(ctx, p, preparation, func(b rows) (rows, error) { return b, p.refuseInfinite(b) }, each)
}

// apply prepares the rows that pick takes, a batch ahead of each.
func (s *stream) apply(ctx context.Context, p *plan, preparation schemas.Preparation, pick func(rows) (rows, error), each func(schemas.Dataset) error) ([]string, error) {
	blocks := blocksOf(preparation.Columns, p.with(feature))
	var filled int64
	prepare := func(room dense.Matrix) (schemas.Dataset, error) {
		var parts []schemas.Points
		n := 0
		for n < room.Rows {
			b, err := s.next(ctx, p, room.Rows-n)
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return schemas.Dataset{}, err
			}
			if b, err = pick(b); err != nil {
				return schemas.Dataset{}, err
			} else if b.len() == 0 {
				continue
			}
			parsed, err := p.parse(pieces{b}, blocks)
			if err != nil {
				return schemas.Dataset{}, s.main.blame(err)
			}
			x := room.View(n, 0, b.len(), room.Cols)
			x.Clear()
			if err := (pieces{b}).fill(ctx, x, parsed); err != nil {
				return schemas.Dataset{}, err
			}
			filled += complete(x, blocks)
			rescale(x, preparation.Scalings...)
			parts, n = append(parts, p.newPoints(b)), n+b.len()
		}
		return schemas.Dataset{Points: schemas.Joined(parts), X: room.View(0, 0, n, room.Cols)}, nil
	}
	width := preparation.Width()
	numbers := int(min(batchNumbers, job.Budget(ctx)/64)) // so that two batches take at most a quarter of the memory
	height := min(max(numbers/width, 1), batchRows)
	if err := job.Admit(ctx, job.Need{Task: "preparing the new rows", Bytes: 2 * job.Doubles(height, width), Remedy: "allow more memory"}); err != nil {
		return nil, err
	}
	inUse, spare := dense.New(height, width), dense.New(height, width)
	next, err := prepare(inUse)
	for err == nil && next.Len() > 0 {
		var failure error
		batch := next
		parallel.Do(func() { failure = each(batch) }, func() { next, err = prepare(spare) })
		inUse, spare, err = spare, inUse, cmp.Or(failure, err)
	}
	if err != nil {
		return nil, err
	}
	if filled > 0 {
		p.step.Warnf("filled in %s from the training rows", phrase.Count(filled, "missing value"))
	}
	return append(p.step.Warnings, p.notes...), nil
}

// A batch of new rows has enough for every thread, unless that would be too many features.
const batchRows, batchNumbers = 7680, 1 << 22

// newPoints returns the ids and the kept columns of new rows. Text stays as it was written, since one batch cannot tell the type of a whole column.
func (p *plan) newPoints(b rows) schemas.Points {
	ids := b.seq
	if i := p.one(identity); i >= 0 && b.columns[i].Type == schemas.Int {
		ids = b.columns[i].Ints
	}
	return schemas.Points{ID: ids, Carried: p.carry(pieces{b}, nil)}
}

// planOf returns the plan that reads a preparation's columns, and the kept ones.
func planOf(preparation schemas.Preparation, h Header, keep []string) (*plan, error) {
	p := &plan{header: Header{Fields: make([]Field, min(preparation.SourceColumns, 1<<20))}, step: &schemas.Step{}, applying: true}
	for i, c := range preparation.Columns {
		p.slots = append(p.slots, &slot{Field: Field{Name: c.Name, List: c.Coding == schemas.CodingList, Bytes: c.Bytes},
			role: feature, field: c.Position, named: true, categorical: c.Coding == schemas.CodingOneHot, fitted: &preparation.Columns[i]})
	}
	fields, err := directoryOf(h).findAll("`Keep`", keep)
	p.add(h, kept, fields...)
	return p, err
}

// remainder returns what is left of a preparation to apply to a source, which may be a dataset table that has had its first steps.
func remainder(p schemas.Preparation, h Header) (schemas.Preparation, error) {
	done, err := schemas.PreparationFrom(h.Metadata)
	x := slices.IndexFunc(h.Fields, func(f Field) bool { return f.Name == "x" && f.List })
	if done == nil || x < 0 {
		return reshaped(p, h), err
	}
	n := len(done.Scalings)
	sameColumns := slices.EqualFunc(p.Columns, done.Columns, func(a, b schemas.FeatureColumn) bool {
		return a.Name == b.Name && a.Width == b.Width && slices.Equal(a.Levels, b.Levels)
	})
	switch {
	case sameColumns && (n == 0 || n <= len(p.Scalings) && reflect.DeepEqual(p.Scalings[:n], done.Scalings)):
		column := schemas.FeatureColumn{Name: "x", Position: x, Coding: schemas.CodingList, Width: p.Width()}
		return schemas.Preparation{Columns: []schemas.FeatureColumn{column}, SourceColumns: len(h.Fields), Scalings: p.Scalings[n:]}, nil
	case !slices.ContainsFunc(p.Columns, func(c schemas.FeatureColumn) bool { return c.Name == "x" && c.Coding == schemas.CodingList }):
		return p, errors.New("it is a dataset table that was prepared otherwise than the training rows; give the file that it was made from")
	}
	return p, nil
}

// reshaped lets columns stand for an array, or an array for columns of numbers. An array has no names, so they go by their places.
func reshaped(p schemas.Preparation, h Header) schemas.Preparation {
	first, width := p.Columns[0], p.Width()
	var lists, plain []int
	for i, f := range h.Fields {
		if f.List {
			lists = append(lists, i)
		} else if !identifierName(f.Name) {
			plain = append(plain, i)
		}
	}
	wasArray := len(p.Columns) == 1 && first.Coding == schemas.CodingList && first.Name == arrayName
	wasNumbers := !slices.ContainsFunc(p.Columns, func(c schemas.FeatureColumn) bool { return c.Coding != schemas.CodingNumber || c.Fill == nil })
	switch {
	case wasArray && len(lists) == 1 && !h.Fields[lists[0]].Sparse:
		first.Name, first.Position = h.Fields[lists[0]].Name, lists[0]
		p.Columns = []schemas.FeatureColumn{first}
	case wasArray && lists == nil && len(plain) == width && !first.Bytes:
		p.Columns = nil
		for j, i := range plain {
			c := schemas.FeatureColumn{Name: h.Fields[i].Name, Position: i, Coding: schemas.CodingNumber, Width: 1}
			if first.Fill != nil {
				c.Fill = first.Fill[j : j+1]
			}
			p.Columns = append(p.Columns, c)
		}
	case wasNumbers && len(h.Fields) == 1 && h.Fields[0].List && h.Fields[0].Name == arrayName:
		array := schemas.FeatureColumn{Name: arrayName, Coding: schemas.CodingList, Width: width}
		for _, c := range p.Columns {
			array.Fill = append(array.Fill, c.Fill...)
		}
		p.Columns = []schemas.FeatureColumn{array}
	default:
		return p
	}
	p.SourceColumns = len(h.Fields)
	return p
}

// inherit makes the preparation of a dataset that was read from a dataset table start from the raw rows, where it can.
func (b *builder) inherit(d *schemas.Dataset) error {
	if !b.passing || d.Preparation == nil {
		return nil
	}
	before, err := schemas.PreparationFrom(b.header.Metadata)
	if err != nil {
		return err
	}
	p := d.Preparation
	if before == nil || b.preparedApart {
		table := schemas.Dataset{Points: d.Points, X: d.X}
		before = new(table.Prepared())
		before.Columns = nil
	}
	if len(p.Columns) == 1 && p.Columns[0].Name == "x" && p.Width() == before.Width() {
		p.Columns, p.SourceColumns, p.Scalings = before.Columns, before.SourceColumns, slices.Concat(before.Scalings, p.Scalings)
	}
	if b.ownY && p.Classes == nil && p.Outputs() == before.Outputs() {
		p.Targets, p.Classes, p.ClassType = before.Targets, before.Classes, before.ClassType
		for j, center := range before.Center {
			p.Center[j] += center
		}
	}
	return nil
}

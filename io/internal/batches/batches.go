// Package batches lets one writer serve both whole tables and streams of them.
package batches

import (
	"errors"
	"iter"
	"slices"

	"github.com/krr-toolkit/krr/schemas"
)

// Of returns a table as its only batch.
func Of(t schemas.Table) iter.Seq2[schemas.Table, error] {
	return func(yield func(schemas.Table, error) bool) { yield(t, nil) }
}

// Each writes the batches in turn. It stops at one that is invalid or has other columns than the first.
func Each(stream iter.Seq2[schemas.Table, error], write func(batch schemas.Table, first bool) error) error {
	var columns []schemas.Column
	first := true
	for batch, err := range stream {
		if err == nil {
			err = batch.Validate()
		}
		if err != nil {
			return err
		}
		if !first && !slices.EqualFunc(columns, batch.Columns, alike) {
			return errors.New("a batch has other columns than the one before")
		}
		if err := write(batch, first); err != nil {
			return err
		}
		columns, first = batch.Columns, false
	}
	if first {
		return errors.New("there is no batch to name the columns; give an empty one")
	}
	return nil
}

func alike(a, b schemas.Column) bool {
	return a.Name == b.Name && a.Type == b.Type && a.Single == b.Single
}

// Slice returns the rows from first up to end, sharing the table's memory.
func Slice(t schemas.Table, first, end int) schemas.Table {
	columns := make([]schemas.Column, len(t.Columns))
	for j, c := range t.Columns {
		columns[j] = c.Slice(first, end)
	}
	return schemas.Table{Columns: columns}
}

// Width returns the cells in a row, which is at least 1.
func Width(t schemas.Table) (cells int) {
	for _, c := range t.Columns {
		cells += max(1, c.Lists.Cols)
	}
	return max(1, cells)
}

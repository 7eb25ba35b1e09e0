package cli

import (
	"errors"
	"io"
	"iter"

	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/io/text"
	"github.com/krr-toolkit/krr/schemas"
)

var streamWriters = map[format]func(io.Writer, iter.Seq2[schemas.Table, error]) error{
	"parquet": parquet.Stream, "csv": text.StreamCSV, "json": text.StreamJSON, "table": text.StreamTable,
}

// errStopped ends a stage whose rows can no longer be written. The writer has the reason.
var errStopped = errors.New("the output has failed")

// writeStream writes a result as it is made, and then reports its last step. The stage emits at least one
// batch, all with the same columns, and leaves each unchanged afterwards.
func (s *shell) writeStream(stage func(emit func(schemas.Table) error) (schemas.History, error)) error {
	chosen := s.resultFormat()
	write := streamWriters[chosen]
	if write == nil {
		return usagef("this result has no picture; write it as parquet, csv, json or table")
	}
	if s.Estimate {
		if _, err := stage(func(schemas.Table) error { return errEstimated }); err != nil {
			return err
		}
		return errEstimated
	}
	var history schemas.History
	err := s.replace(s.Output, chosen, schemas.Table{}, func(w io.Writer) error {
		return write(w, func(yield func(schemas.Table, error) bool) {
			var ending schemas.Table // has no rows, and brings the history
			var err error
			stopped := false
			history, err = stage(func(batch schemas.Table) error {
				ending.Columns = nil
				for _, c := range batch.Columns {
					ending.Columns = append(ending.Columns, schemas.Column{Name: c.Name, Type: c.Type, Single: c.Single})
				}
				if s.toTerminal() {
					s.progress.clear()
				}
				if stopped = stopped || !yield(s.annotated(batch)); stopped {
					return errStopped
				}
				return nil
			})
			if ending.History = history; !stopped && err != nil {
				yield(schemas.Table{}, err)
			} else if !stopped {
				yield(s.annotated(ending))
			}
		})
	})
	if err == nil && len(history) > 0 {
		s.report(history[len(history)-1])
	}
	return err
}

package solve

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"

	"github.com/krr-toolkit/krr/internal/dense"
	"github.com/krr-toolkit/krr/internal/job"
	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/kernels"
	"github.com/krr-toolkit/krr/schemas"
)

// Predict applies a model to prepared rows: a batch from ingest.Apply with the model's preparation,
// or features like those of the dataset that it was fitted to. It needs only their X and ID.
//
// The table has the columns id, prediction (the target in its own units, a list for several,
// or the class), margin for classes (the lead of its score over the next) and the carried ones.
func Predict(ctx context.Context, model schemas.Model, rows schemas.Dataset) (schemas.Table, error) {
	ctx = job.OrBackground(ctx)
	if err := model.Validate(); err != nil {
		return schemas.Table{}, err
	}
	var kernel kernels.Kernel
	if err := json.Unmarshal(model.Kernel, &kernel); err != nil {
		return schemas.Table{}, err
	}
	if rows.X.Rows > 0 && rows.X.Cols != model.X.Cols {
		return schemas.Table{}, fmt.Errorf("the rows have %s, and the model takes %d", phrase.Count(rows.X.Cols, "feature"), model.X.Cols)
	}
	trained := phrase.Count(model.X.Rows, "training row")
	if err := job.Admit(ctx, job.Need{
		Task:   fmt.Sprintf("predicting %s from %s", phrase.Count(rows.X.Rows, "row"), trained),
		Bytes:  job.Doubles(model.X.Rows+rows.X.Rows, model.X.Cols+3*model.DualCoef.Cols+2),
		Flops:  2 * float64(model.X.Rows) * float64(rows.X.Rows) * float64(model.X.Cols+model.DualCoef.Cols),
		Remedy: "allow more memory, or fit to fewer rows",
	}); err != nil {
		return schemas.Table{}, err
	}
	outputs, err := kernel.Product(ctx, model.DualCoef.Transposed(), model.X, rows.X)
	if err != nil {
		return schemas.Table{}, err
	}
	table, err := predictionTable(model.Preparation, rows.Points, outputs.Transposed())
	table.History = model.History.Then(schemas.Step{Command: "predict", Summary: "a model of " + trained})
	return table, cmp.Or(err, table.Validate())
}

func predictionTable(p schemas.Preparation, points schemas.Points, outputs dense.Matrix) (schemas.Table, error) {
	prediction, err := p.Decode(outputs)
	if err != nil {
		return schemas.Table{}, err
	}
	table := schemas.Table{Columns: []schemas.Column{schemas.Ints("id", points.ID), prediction}}
	if p.Classes != nil {
		margins := make([]float64, outputs.Rows)
		for i := range margins {
			margins[i] = margin(outputs.Row(i), p.Center)
		}
		table.Columns = append(table.Columns, schemas.Floats("margin", margins))
	}
	for _, c := range points.Carried {
		for table.Has(c.Name) {
			c.Name = "kept_" + c.Name
		}
		table.Columns = append(table.Columns, c)
	}
	return table, nil
}

// margin returns the lead of the best class's score over the next. Two classes have one output f, and the scores (1 ± f)/2.
func margin(outputs, center []float64) float64 {
	best, next := math.Inf(-1), math.Inf(-1)
	for c, score := range outputs {
		if len(center) > 0 {
			score += center[c]
		}
		best, next = max(best, score), max(next, min(best, score))
	}
	if len(outputs) == 1 {
		return math.Abs(best)
	}
	return best - next
}

package ingest_test

import (
	"context"
	"fmt"
	"log"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/schemas"
)

func ExampleDataset() {
	table := schemas.Table{Columns: []schemas.Column{
		schemas.Floats("length", []float64{10, 30, 30, 10}),
		schemas.Texts("island", []string{"north", "north", "south", "south"}),
		schemas.Floats("mass", []float64{3, 6, 7, 4}),
	}}
	d, err := ingest.Dataset(context.Background(), ingest.Of(ingest.FromTable("birds", table)), ingest.Options{Target: []string{"mass"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(d.X.Row(0), d.Y.Row(0))
	fmt.Println(d.History[0].Summary)
	// Output:
	// [-1 1 0] [-2]
	// 4 rows; 3 features, numbers standardised, "island" one-hot; target "mass", centred
}

func ExampleFromMatrix() {
	inputs := ingest.Of(ingest.FromMatrix("embeddings", schemas.MatrixOf([][]float64{{3, 4}, {0, 2}})))
	inputs.Train.Labels = ingest.FromMatrix("classes", schemas.MatrixOf([][]float64{{9}, {8}}))
	d, err := ingest.Dataset(context.Background(), inputs, ingest.Options{Scale: ingest.ScaleUnit})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(d.X.Data, d.Y.Data)
	// Output: [0.6 0.8 0 1] [1 -1]
}

func ExampleApply() {
	birds := schemas.Table{Columns: []schemas.Column{
		schemas.Floats("length", []float64{10, 30}),
		schemas.Texts("island", []string{"north", "south"}),
		schemas.Floats("mass", []float64{3, 7}),
	}}
	d, err := ingest.Dataset(context.Background(), ingest.Of(ingest.FromTable("birds", birds)), ingest.Options{Target: []string{"mass"}})
	if err != nil {
		log.Fatal(err)
	}
	more := schemas.Table{Columns: []schemas.Column{schemas.Texts("island", []string{"south"}), schemas.Floats("length", []float64{50})}}
	_, err = ingest.Apply(context.Background(), d.Prepared(), []ingest.Source{ingest.FromTable("more", more)}, nil, func(batch schemas.Dataset) error {
		fmt.Println(batch.X.Row(0))
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: [3 0 1]
}

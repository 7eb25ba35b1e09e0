package parquet_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/krr-toolkit/krr/io/file"
	"github.com/krr-toolkit/krr/io/parquet"
	"github.com/krr-toolkit/krr/schemas"
)

func Example() {
	var stored bytes.Buffer
	table := schemas.Table{Columns: []schemas.Column{schemas.Ints("id", []int64{0, 1}), schemas.Floats("weight", []float64{0.25, 0.75})}}
	if err := parquet.Write(&stored, table); err != nil {
		log.Fatal(err)
	}
	read, err := parquet.Read(context.Background(), file.Wrap("stored", &stored))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(read.Kind(), read.Names(), read.Columns[1].Floats)
	// Output: measure [id weight] [0.25 0.75]
}

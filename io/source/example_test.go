package source_test

import (
	"context"
	"fmt"
	"log"

	"github.com/krr-toolkit/krr/ingest"
	"github.com/krr-toolkit/krr/io/source"
)

func ExampleOpen() {
	digits := source.Open("../../testdata/digits.csv", source.Options{})
	defer digits.Close()
	data, err := ingest.Dataset(context.Background(), ingest.Of(digits), ingest.Options{Label: "digit"})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(data.Len(), "rows,", data.X.Cols, "features,", data.Y.Cols, "classes")
	// Output: 1797 rows, 64 features, 10 classes
}

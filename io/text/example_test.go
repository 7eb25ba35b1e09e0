package text_test

import (
	"log"
	"math"
	"os"

	"github.com/krr-toolkit/krr/io/text"
	"github.com/krr-toolkit/krr/schemas"
)

func ExampleWriteCSV() {
	table := schemas.Table{Columns: []schemas.Column{
		schemas.Texts("note", []string{"a, b", "=1+1"}), schemas.Floats("error", []float64{0.25, math.NaN()}),
	}}
	if err := text.WriteCSV(os.Stdout, table); err != nil {
		log.Fatal(err)
	}
	// Output:
	// note,error
	// "a, b",0.25
	// '=1+1,
}

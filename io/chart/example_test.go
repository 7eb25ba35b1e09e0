package chart_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/krr-toolkit/krr/io/chart"
	"github.com/krr-toolkit/krr/schemas"
)

func ExampleOptions_Write() {
	curve := schemas.Table{Columns: []schemas.Column{
		schemas.Ints("samples", []int64{10, 100, 1000}),
		schemas.Floats("eg", []float64{0.9, 0.3, 0.1}),
	}}
	var svg strings.Builder
	if err := (chart.Options{Title: "Wine"}).Write(&svg, "svg", curve); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(svg.String(), ">Wine</text>"))
	// Output: true
}

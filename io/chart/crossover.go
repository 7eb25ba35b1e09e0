package chart

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/krr-toolkit/krr/io/chart/internal/figure"
)

// sweeps draws the error and σ_f against the ridge, and then against the scaled ridge, where all sizes should collapse on one curve.
func sweeps(sheets []*sheet) []figure.Figure {
	figures := []figure.Figure{
		{Title: "Error against the ridge", X: axisOf("ridge"), Y: axisOf("eg")},
		{Title: "Collapse of the error", X: axisOf("ridge_scaled"), Y: figure.Axis{Label: "error / its fitted power of P", Log: true}},
		{Title: "Spread of predictors", X: axisOf("ridge"), Y: axisOf("sigma_f")},
		{Title: "Collapse of the spread", X: axisOf("ridge_scaled"), Y: axisOf("sigma_f")},
	}
	for _, p := range split(sheets, []string{"ridge"}, "samples") {
		p = p.sortedBy("ridge")
		for i, x := range []string{"ridge", "ridge_scaled"} {
			ridge := p.numbers(x)
			measured := p.series(ridge, "error", p.quantity("error", 0))
			predicted := p.series(ridge, "predicted", quantity{name: "theory"})
			if x == "ridge_scaled" {
				scale := p.numbers("error_scaled")
				floats.Div(scale, measured.Y)
				for _, values := range [][]float64{measured.Y, measured.Low, measured.High, predicted.Y} {
					floats.Mul(values, scale[:len(values)])
				}
			}
			figures[i].Series = append(figures[i].Series, predicted, measured)
			figures[2+i].Series = append(figures[2+i].Series,
				p.series(ridge, "sigma_f", quantity{}), p.series(ridge, "sigma_f", quantity{mark: figure.Points}))
		}
	}
	return figures
}

// crossovers draws λ* and the ridgeless error against the size, with their fitted power laws.
func crossovers(sheets []*sheet) []figure.Figure {
	ridges := figure.Figure{Title: "Crossover ridge", X: axisOf("samples"), Y: figure.Axis{Label: "crossover ridge λ*", Log: true}}
	errors := figure.Figure{Title: "Ridgeless error", X: axisOf("samples"), Y: axisOf("eg")}
	parts := split(sheets, []string{"samples"})
	for _, p := range parts {
		p = p.sortedBy("samples")
		sizes := p.numbers("samples")
		star := p.series(sizes, "ridge_star", quantity{name: "λ* and its interval", mark: figure.Points})
		star.Low, star.High = p.numbers("ridge_star_low"), p.numbers("ridge_star_high")
		measured := p.series(sizes, "error_ridgeless", quantity{name: "real fits", mark: figure.Points, tone: 1, spread: "error_ridgeless_se"})
		predicted := p.series(sizes, "predicted_ridgeless", quantity{name: "theory"})

		starLaw, errorLaw := p.powerLaw(star, "ridge_exponent"), p.powerLaw(measured, "error_exponent")
		starSlope, errorSlope, predictedSlope := p.slope("ridge_exponent"), p.slope("error_exponent"), p.slope("predicted_exponent")
		if len(parts) == 1 {
			starLaw.Quantity += starSlope
			errorLaw.Quantity += errorSlope
			predicted.Quantity += predictedSlope
		} else {
			star.Group += starSlope
			measured.Group += errorSlope
			starLaw.Group, errorLaw.Group, predicted.Group = star.Group, measured.Group, measured.Group
		}
		ridges.Series = append(ridges.Series, star, starLaw)
		errors.Series = append(errors.Series, measured, errorLaw, predicted)
	}
	return []figure.Figure{ridges, errors}
}

// slope puts a fitted exponent in words.
func (p part) slope(column string) string {
	if !p.holds(column) {
		return ""
	}
	text := fmt.Sprintf(", slope %.3f", p.numbers(column)[0])
	if p.holds(column + "_se") {
		text += fmt.Sprintf(" ± %.3f", max(p.numbers(column + "_se")[0], 0.001))
	}
	return text
}

// powerLaw returns the line of the table's slope through the geometric mean of the points.
func (p part) powerLaw(points figure.Series, exponent string) figure.Series {
	slope, sum, count := p.numbers(exponent)[0], 0.0, 0.0
	for i, x := range points.X {
		if offset := math.Log(points.Y[i]) - slope*math.Log(x); figure.Finite(offset) {
			sum, count = sum+offset, count+1
		}
	}
	law := figure.Series{Group: points.Group, Quantity: "power law", Mark: figure.Dashed, Tone: points.Tone, X: points.X}
	for _, x := range points.X {
		law.Y = append(law.Y, math.Exp(sum/count+slope*math.Log(x)))
	}
	return law
}

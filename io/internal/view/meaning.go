package view

import (
	"slices"
	"strings"

	"github.com/krr-toolkit/krr/schemas"
)

// meanings explains the columns of each kind of result. Those of a column's interval and standard error follow from its own.
var meanings = map[schemas.Kind][]map[string]string{
	schemas.KindCurve: {setting, forecast, theory, {
		"kernel":       "the kernel",
		"bandwidth":    "the kernel's length scale",
		"extrapolated": "the size lies past the rows that could be fitted",
		"uncovered":    uncovered,
		"eg_matched":   "what eg would be if testing were like training",
		"kappa":        "the effective ridge κ: modes with Pη well above it are learned",
		"gamma":        "the theory's γ: the variance grows as 1 / (1 − γ)",
		"gamma_prime":  "γ under the test measure",
		"measured":     "the mean squared error of real fits on held-out rows",
		"agrees":       "whether eg_fresh is within 10% or two standard errors of measured",
	}},
	schemas.KindBreakdown: {setting, forecast, theory, {
		"id":           "the point's row in the source",
		"mode":         "the mode, counted from 0 by falling eigenvalue",
		"eigenvalue":   "the mode's eigenvalue η",
		"error_share":  "this part's share of the squared error on new data",
		"share":        "its share of the test weight",
		"contribution": "its part of the curve's eg",
		"prediction":   "the mean prediction over training sets",
		"extrapolated": "the size lies past the rows that could be fitted",
	}},
	schemas.KindPlan: {{
		"metric":    forecast["metric"],
		"score":     "the score to reach on new data",
		"error":     "the squared error to reach on new data",
		"samples":   "the training size from which the forecast reaches it",
		"ridge":     "the ridge λ to train with",
		"reachable": "whether a size that can be forecast reaches it",
		"uncovered": uncovered,
	}},
	schemas.KindTrials: {setting, forecast, {
		"error":         "the mean squared test error of real fits",
		"error_sd":      "how much the error differs from one fit to the next",
		"misclassified": "the share of test points put in the wrong class",
		"trials":        "the number of fits",
		"network_width": "the width of the networks",
		"converged":     "the networks whose training converged",
	}},
	schemas.KindCrossover: {setting, {
		"ridge_star":          "λ*, the ridge at which sigma_f has fallen to half",
		"ridge_agrees":        "the smallest ridge from which the theory matches real fits",
		"sigma_f":             "how far two ridgeless fits differ where they give different classes",
		"error_ridgeless":     "the squared error of real fits without a ridge",
		"predicted_ridgeless": "the theory's forecast of that error",
		"ridge_exponent":      "the power of the size that λ* follows",
		"error_exponent":      "the power that error_ridgeless follows",
		"predicted_exponent":  "the power that predicted_ridgeless follows",
		"dimension":           "the boundary model's d that those powers imply",
		"chi":                 "the χ that they imply",
		"intrinsic_dimension": "the dimension that distances between neighbours imply",
	}},
}

const uncovered = "the share of test rows unlike any labelled row"

var (
	setting = map[string]string{
		"samples": "the training size P",
		"ridge":   "the λ of K + λI",
		"noise":   "the variance of the noise added to the training labels",
	}
	forecast = map[string]string{
		"metric":   "what the score measures",
		"score":    "the metric on new data, from real fits",
		"baseline": "the score of always predicting the mean, or the commonest class",
		"estimate": "the squared error on new data, from real fits",
	}
	theory = map[string]string{
		"eg_fresh": "the theory's forecast of the squared error on new data",
		"eg":       "the theory's error on these same rows, training ones included: too low at large sizes",
		"bias":     "the part of eg that the mean predictor makes",
		"variance": "the part of eg that comes from the choice of training set",
	}
)

var suffixes = []struct{ suffix, meaning string }{{"_low", "its 90% interval"}, {"_high", "its 90% interval"}, {"_se", "its standard error"}}

// stem returns the column that one of an interval or a standard error belongs to, and what it adds.
func stem(name string) (of, adds string) {
	for _, s := range suffixes {
		if of, ok := strings.CutSuffix(name, s.suffix); ok {
			return of, s.meaning
		}
	}
	return name, ""
}

// meaning returns "" for a column that krr did not make.
func (r result) meaning(name string) string {
	name, _ = stem(name)
	if c, _ := r.Column(name); name == "mode" && c.Type == schemas.Text { // a tag
		return ""
	}
	for _, some := range meanings[r.kind] {
		if meaning, ok := some[name]; ok {
			return meaning
		}
	}
	return ""
}

// Note explains a column, along with those of its interval or standard error.
type Note struct{ Column, Meaning string }

// Notes explains some columns of a table.
func Notes(t schemas.Table, names []string) (notes []Note) {
	r := result{t, t.Kind()}
	for _, name := range names {
		of, adds := stem(name)
		at := slices.IndexFunc(notes, func(n Note) bool { return n.Column == of })
		switch meaning := r.meaning(name); {
		case name == "" && r.meaning("extrapolated") != "":
			notes = append(notes, Note{"~", "extrapolated: " + r.meaning("extrapolated")})
		case meaning == "":
		case name == "eg" && !r.Has("score") && !r.holds("eg_fresh"): // an exact model's curve looks the same
			notes = append(notes, Note{name, meaning + ". For an exact model, its error on new data"})
		case adds == "":
			notes = append(notes, Note{name, meaning})
		case at >= 0 && !strings.Contains(notes[at].Meaning, adds):
			notes[at].Meaning += ", with " + adds
		}
	}
	return notes
}

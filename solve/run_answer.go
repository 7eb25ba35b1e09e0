package solve

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/krr-toolkit/krr/internal/phrase"
	"github.com/krr-toolkit/krr/schemas"
	"github.com/krr-toolkit/krr/solve/internal/forecast"
	"github.com/krr-toolkit/krr/solve/internal/metric"
)

// answerSizes returns the sizes that the answer speaks of: the user's rows, and twice and eight times as many, as far
// as forecasts reach. Sizes that stop short of the real fits' rows ask for less work, and the answer is then at the largest.
func (s *study) answerSizes(r realFits, asked []int) []int {
	if largest := slices.Max(asked); largest < r.Rows() || r.anchors == nil {
		return []int{min(largest, r.Rows())}
	}
	reach := forecast.Reach * r.Rows()
	now := min(s.sourceRows(), reach)
	return slices.Compact([]int{now, min(2*now, reach), min(8*now, reach)})
}

// answer gives, in words, the best of the curves at the sizes that it speaks of.
func (s *study) answer(r realFits, curves []forecast.Curve, ridges schedule, asked []int) string {
	sizes, best, baseline := s.answerSizes(r, asked), 0, r.baseline()
	for c, curve := range curves {
		if curve.At(sizes[0]).Metric.Value < curves[best].At(sizes[0]).Metric.Value {
			best = c
		}
	}
	at := func(size int) schemas.Forecast { return r.forecast(curves[best].At(size), baseline) }
	now := at(sizes[0])
	if uncovered := uncoveredOf(&r.points); Unknowable(uncovered) {
		return noForecast(uncovered)
	} else if math.IsNaN(now.Score) {
		return ""
	}
	ridge, guess := "", "the mean"
	if len(curves) > 1 {
		ridge = fmt.Sprintf(" and ridge %.3g, the best of these", ridges.at(best, sizes[0]).Ridge)
	}
	if r.Metric.OfClasses() {
		guess = "the commonest class"
	}
	text := fmt.Sprintf("With %s%s, %s on new data is %s; always predicting %s gives %s.",
		phrase.Count(sizes[0], "row"), ridge, metricName(r.Metric), scoreText(r.Metric, now), guess, number(r.Metric, baseline))
	switch loss, guessed := curves[best].At(sizes[0]).Metric, r.Metric.Score(baseline); {
	case loss.Value >= guessed:
		text += " The model is no better than that."
	case loss.High >= guessed:
		text += " The model is not clearly better than that."
	}
	for i, size := range sizes[1:] {
		if later := at(size); !math.IsNaN(later.Score) {
			text += fmt.Sprintf([]string{" With %s it should be %s", ", and with %s %s"}[i], whole(size), scoreText(r.Metric, later))
			if i == len(sizes)-2 {
				text += "."
			}
		}
	}
	return text
}

func metricName(m metric.Metric) string {
	return map[metric.Metric]string{metric.Accuracy: "accuracy", metric.BalancedAccuracy: "balanced accuracy",
		metric.AUC: "AUC", metric.RMSE: "RMSE", metric.MAE: "MAE", metric.R2: "R²"}[m]
}

func scoreText(m metric.Metric, f schemas.Forecast) string {
	if math.IsNaN(f.ScoreLow) {
		return number(m, f.Score)
	}
	return fmt.Sprintf("%s (%s to %s)", number(m, f.Score), number(m, f.ScoreLow), number(m, f.ScoreHigh))
}

// number writes a score to about three digits.
func number(m metric.Metric, score float64) string {
	switch {
	case m.Rises() && score > -10:
		return strconv.FormatFloat(math.Round(1000*score)/1000+0, 'f', 3, 64)
	case 100 <= score && score < 1e12:
		unit := math.Pow10(int(math.Log10(score)) - 2)
		return whole(int(math.Round(score/unit) * unit))
	}
	return fmt.Sprintf("%#.3g", score)
}

// recordAgreement says how far the formula for eg_fresh agrees with the real fits.
func recordAgreement(step *schemas.Step, rows []schemas.CheckedRow) {
	var checked, agreed int
	for _, row := range rows {
		if row.Agrees != nil {
			if checked++; *row.Agrees {
				agreed++
			}
		}
	}
	if checked > 0 {
		step.Sayf("eg_fresh agrees with real fits in %d of %d checks", agreed, checked)
	}
}

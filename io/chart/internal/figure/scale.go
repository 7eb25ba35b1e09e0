package figure

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Scale is an axis with its range settled.
type Scale struct {
	Label        string
	Ticks        []Tick
	log, stretch bool
	// whole says that the values count something, so that no tick falls between whole numbers.
	whole bool
	// from and to are the ends: their logarithms, on a logarithmic scale.
	from, to float64
}

// Tick is a place on a scale, from 0 to 1. A minor tick has no label.
type Tick struct {
	At    float64
	Label string
}

const (
	margin     = 0.04  // of the range, left free at each end
	maxDecades = 18    // anything further below the largest value is rounding error
	ceiling    = 1.003 // of a stretched scale, so that a perfect score has a place too
)

// newScale returns a scale that holds the values.
func newScale(axis Axis, values []float64) Scale {
	s := Scale{Label: Clean(axis.Label, 70), log: axis.Log, stretch: axis.Stretch}
	if s.stretch {
		s.Label += ", stretched near 1"
	}
	if axis.Names != nil {
		return namedScale(s.Label, axis.Names, axis.downward)
	}
	s.whole = !axis.fixed() && !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) })
	if axis.fixed() {
		values = []float64{axis.Min, axis.Max}
	}
	if s.from, s.to = s.extent(values); s.from > s.to {
		s.log = false
		s.from, s.to = s.extent(values)
	}
	if s.from > s.to {
		s.from, s.to = 0, 1
	}
	if !axis.fixed() {
		s.widen()
	}
	switch {
	case s.stretch:
		s.Ticks = s.stretchedTicks()
	case s.log:
		s.Ticks = s.logTicks()
	default:
		s.Ticks = s.evenTicks(s.from, s.to)
	}
	return s
}

func namedScale(label string, names []string, downward bool) Scale {
	s := Scale{Label: label, from: -0.5, to: float64(len(names)) - 0.5}
	if downward {
		s.from, s.to = s.to, s.from
	}
	for i, name := range names {
		if name != "" {
			s.Ticks = append(s.Ticks, Tick{s.Place(float64(i)), Clean(name, 16)})
		}
	}
	return s
}

func (s Scale) transform(v float64) float64 {
	switch {
	case s.stretch:
		return -math.Log10(ceiling - v)
	case s.log:
		return math.Log10(v)
	}
	return v
}

// extent returns the least and greatest transformed value that is finite.
func (s Scale) extent(values []float64) (least, greatest float64) {
	least, greatest = math.Inf(1), math.Inf(-1)
	for _, v := range values {
		if t := s.transform(v); Finite(t) {
			least, greatest = min(least, t), max(greatest, t)
		}
	}
	return least, greatest
}

// widen leaves a margin around the range, and gives a single value some room.
func (s *Scale) widen() {
	if s.log {
		s.from = max(s.from, s.to-maxDecades)
	}
	room := margin * (s.to - s.from)
	if s.to-s.from <= 1e-9*max(math.Abs(s.from), math.Abs(s.to)) {
		if room = math.Abs(s.to) / 2; s.log || room == 0 {
			room = 0.5
		}
	}
	s.from, s.to = s.from-room, s.to+room
}

// Place returns where a value lies, from 0 to 1 within the range. It is not finite for a value that the scale cannot show.
func (s Scale) Place(v float64) float64 { return (s.transform(v) - s.from) / (s.to - s.from) }

// logTicks labels about six round values, and marks the multiples of each power of ten where there is room.
func (s Scale) logTicks() []Tick {
	decades := s.to - s.from
	if decades < 0.8 {
		return s.evenTicks(math.Pow(10, s.from), math.Pow(10, s.to))
	}
	stride := int(math.Ceil(decades / 7))
	var ticks []Tick
	for power := int(math.Floor(s.from)); float64(power) <= s.to; power++ {
		for multiple := 1; multiple == 1 || multiple < 10 && decades < 6; multiple++ {
			v := float64(multiple) * math.Pow10(power)
			tick := Tick{At: s.Place(v)}
			if multiple == 1 && power%stride == 0 || decades < 2.5 && (multiple == 2 || multiple == 5) {
				tick.Label = Number(v, 1)
			}
			if Inside(tick.At) {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}

// stretchedTicks labels the round scores in range, or even ones if those are too few.
func (s Scale) stretchedTicks() (ticks []Tick) {
	for _, v := range []float64{-1e6, -1e4, -100, -10, -1, 0, 0.5, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 1} {
		if at := s.Place(v); Inside(at) {
			ticks = append(ticks, Tick{at, Number(v, 3)})
		}
	}
	if len(ticks) < 3 {
		return s.evenTicks(ceiling-math.Pow(10, -s.from), ceiling-math.Pow(10, -s.to))
	}
	return ticks
}

// evenTicks returns up to seven ticks, a step of 1, 2 or 5 times a power of ten apart.
func (s Scale) evenTicks(from, to float64) []Tick {
	unit := math.Pow(10, math.Floor(math.Log10((to-from)/7)))
	step := unit
	for _, multiple := range []float64{2, 5, 10} {
		if (to-from)/step >= 7 {
			step = multiple * unit
		}
	}
	var ticks []Tick
	for i := range 8 {
		v := (math.Ceil(from/step-1e-9) + float64(i)) * step
		if at := s.Place(v); Inside(at) && (!s.whole || math.Abs(v-math.Round(v)) < 1e-9) {
			ticks = append(ticks, Tick{at, Number(v, 12)})
		}
	}
	return ticks
}

// Inside reports whether a place lies within its scale's range.
func Inside(place float64) bool { return place >= -1e-9 && place <= 1+1e-9 }

// Finite reports whether v is neither NaN nor infinite.
func Finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// Number writes v to so many significant digits, as briefly as it reads well: 2000, 0.005, 1e-6.
func Number(v float64, digits int) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', digits, 64), 64)
	if size := math.Abs(v); v == 0 || size >= 1e-3 && size < 1e6 {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return exponents.Replace(strconv.FormatFloat(v, 'e', -1, 64))
}

var exponents = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")

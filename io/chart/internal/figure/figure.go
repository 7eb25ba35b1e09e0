// Package figure describes a picture in plain numbers, and lays it out: ranges,
// ticks, colours and legend. It knows neither tables nor file formats.
package figure

// Figure is one pair of axes with its series, or a heat map.
type Figure struct {
	Title  string
	X, Y   Axis
	Series []Series
	Heat   *Heat
	// Notes go under the legend.
	Notes []string
}

// Axis says how values map to a side of the figure.
type Axis struct {
	Label string
	// Log asks for a logarithmic scale. It is linear all the same if no value is positive.
	Log bool
	// Stretch suits a score whose best is 1: it is logarithmic in what the score falls short by.
	Stretch bool
	// Min and Max fix the range if Min < Max.
	Min, Max float64
	// Names makes the axis categorical: value i stands for Names[i].
	Names []string
	// downward puts the first name at the top.
	downward bool
}

func (a Axis) fixed() bool { return a.Min < a.Max }

// Mark is how a series is drawn.
type Mark int

// The marks.
const (
	Line Mark = iota
	Dashed
	Dotted
	Band   // the area from Low to High
	Points // with bars from Low to High
	Rings  // hollow Points
	Cloud  // small dots
)

// Joined reports whether the mark is a line of some kind.
func (m Mark) Joined() bool { return m <= Dotted }

// Series is values to draw. NaN leaves a gap.
type Series struct {
	// Group says whose values these are, and Quantity what they are. Among several groups,
	// colour tells the group and the mark the quantity.
	Group, Quantity string
	Mark            Mark
	// Tone picks the colour in a figure that has only one group.
	Tone int
	// Shared says that the series belongs to every group. It is grey.
	Shared bool
	// Aside keeps the series from stretching the axis far below the others.
	Aside           bool
	X, Y, Low, High []float64
}

// Heat is a grid of values, with its first row at the top.
type Heat struct {
	Rows, Cols int
	Values     []float64
	// Min and Max are the ends of the colour scale.
	Min, Max float64
	Shading  Shading
}

// Shading is a heat map's run of colours.
type Shading int

// The shadings.
const (
	Sequential Shading = iota
	Diverging          // white in the middle
	Ink                // white to black, for images: it has no axes and no scale
)

// Level returns the place on the colour scale, from 0 to 1, of the cell that
// lies the given shares of the way down and across. It is NaN for a null cell.
func (h *Heat) Level(down, across float64) float64 {
	v := h.Values[int(down*float64(h.Rows))*h.Cols+int(across*float64(h.Cols))]
	if h.Max == h.Min {
		return 0.5
	}
	return min(max((v-h.Min)/(h.Max-h.Min), 0), 1)
}

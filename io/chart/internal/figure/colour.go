package figure

import (
	"image/color"
	"math"
)

// The palettes (Okabe and Ito's, and Paul Tol's muted one with two of his vibrant colours) and the ramps stay distinct under colour blindness.
var (
	palettes = [][]uint32{
		{0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x222222},
		{0xCC6677, 0x332288, 0xDDCC77, 0x117733, 0x88CCEE, 0x882255, 0x44AA99, 0x999933, 0xAA4499, 0x222222, 0xEE7733, 0x0077BB},
	}
	ramps = map[Shading][]uint32{
		Sequential: {0x440154, 0x3B528B, 0x21918C, 0x5EC962, 0xFDE725}, // viridis
		Diverging:  {0x2166AC, 0x92C5DE, 0xFFFFFF, 0xF4A582, 0xB2182B},
		Ink:        {0xFFFFFF, 0x000000},
	}
	neutral = rgb(0x555555)
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// Colour returns the colour at a level from 0 to 1, and light grey at NaN.
func (s Shading) Colour(level float64) color.NRGBA {
	if math.IsNaN(level) {
		return rgb(0xDDDDDD)
	}
	stops := ramps[s]
	at := level * float64(len(stops)-1)
	i := min(int(at), len(stops)-2)
	from, to := rgb(stops[i]), rgb(stops[i+1])
	mix := func(a, b uint8) uint8 { return uint8(math.Round(float64(a) + (at-float64(i))*(float64(b)-float64(a)))) }
	return color.NRGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 255}
}

// groupColour returns the colour of the ith of n groups. Too many for a palette take a ramp, short of its pale end.
func groupColour(i, n int) color.NRGBA {
	for _, palette := range palettes {
		if n <= len(palette) {
			return rgb(palette[i%len(palette)])
		}
	}
	return Sequential.Colour(0.9 * float64(i) / float64(n-1))
}

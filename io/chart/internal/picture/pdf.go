package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pdfCanvas is a vg.Canvas for straight-sided paths. It stands in for vgpdf,
// which garbles text outside Windows-1252 and stamps each file with the time.
type pdfCanvas struct {
	doc           *fpdf.Fpdf
	width, height vg.Length
	images        int // the width of the last image
}

func newPDF(width, height vg.Length) *pdfCanvas {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetCatalogSort(true)
	doc.AddUTF8FontFromBytes("sans", "", bytes.Clone(liberationsansregular.TTF))
	doc.AddPage()
	return &pdfCanvas{doc: doc, width: width, height: height}
}

// xy converts a point to fpdf's coordinates, which run down from the top.
func (c *pdfCanvas) xy(p vg.Point) (x, y float64) { return p.X.Points(), (c.height - p.Y).Points() }

func (c *pdfCanvas) Size() (width, height vg.Length) { return c.width, c.height }
func (c *pdfCanvas) SetLineWidth(width vg.Length)    { c.doc.SetLineWidth(width.Points()) }
func (c *pdfCanvas) Rotate(angle float64) {
	c.doc.TransformRotate(angle*180/math.Pi, 0, c.height.Points())
}
func (c *pdfCanvas) Translate(p vg.Point) { c.doc.TransformTranslate(p.X.Points(), -p.Y.Points()) }
func (c *pdfCanvas) Scale(x, y float64)   { c.doc.TransformScale(100*x, 100*y, 0, c.height.Points()) }
func (c *pdfCanvas) Push()                { c.doc.TransformBegin() }
func (c *pdfCanvas) Pop()                 { c.doc.TransformEnd() }
func (c *pdfCanvas) Fill(p vg.Path)       { c.trace(p, "F") }

func (c *pdfCanvas) Stroke(p vg.Path) {
	if c.doc.GetLineWidth() > 0 {
		c.trace(p, "D")
	}
}

func (c *pdfCanvas) trace(p vg.Path, style string) {
	for _, step := range p {
		switch step.Type {
		case vg.MoveComp:
			c.doc.MoveTo(c.xy(step.Pos))
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.doc.LineTo(c.xy(step.Pos))
		}
	}
	c.doc.DrawPath(style)
}

func (c *pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	lengths := make([]float64, len(pattern))
	for i, length := range pattern {
		lengths[i] = length.Points()
	}
	c.doc.SetDashPattern(lengths, offset.Points())
}

func (c *pdfCanvas) SetColor(colour color.Color) {
	n := color.NRGBAModel.Convert(colour).(color.NRGBA)
	c.doc.SetFillColor(int(n.R), int(n.G), int(n.B))
	c.doc.SetDrawColor(int(n.R), int(n.G), int(n.B))
	c.doc.SetTextColor(int(n.R), int(n.G), int(n.B))
	c.doc.SetAlpha(float64(n.A)/255, "Normal")
}

func (c *pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.doc.SetFont("sans", "", face.Font.Size.Points())
	x, y := c.xy(at)
	c.doc.Text(x, y, strings.Map(func(r rune) rune {
		if r > 0xFFFF { // fpdf's fonts end there
			return unicode.ReplacementChar
		}
		return r
	}, text))
}

func (c *pdfCanvas) DrawImage(area vg.Rectangle, img image.Image) {
	// fpdf orders images by width, and those of one width at random: give each its own, with clear padding.
	c.images++
	bounds := img.Bounds()
	padded := image.NewRGBA(image.Rect(0, 0, max(bounds.Dx(), c.images), bounds.Dy()))
	c.images = padded.Rect.Dx()
	draw.Draw(padded, bounds, img, image.Point{}, draw.Src)

	var encoded bytes.Buffer
	c.doc.SetError(png.Encode(&encoded, padded))
	name, options := strconv.Itoa(c.images), fpdf.ImageOptions{ImageType: "png"}
	c.doc.RegisterImageOptionsReader(name, options, &encoded)
	x, y := c.xy(vg.Point{X: area.Min.X, Y: area.Max.Y})
	stretch := float64(padded.Rect.Dx()) / float64(bounds.Dx())
	c.doc.SetAlpha(1, "Normal")
	c.doc.ImageOptions(name, x, y, area.Size().X.Points()*stretch, area.Size().Y.Points(), false, options, 0, "")
}

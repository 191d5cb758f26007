package templates

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Chart is values over time, in columns of equal width. Places along it are
// percentages, so it fills any width while its lettering keeps its size.
type Chart struct {
	ID      string // unique in the page
	Label   string // what it shows, for someone who cannot see it
	Columns []Column
	Series  []Series             // bars stack in this order
	Top     float64              // of the scale; zero fits it to the values
	Goal    float64              // a level to draw a line at; zero for none
	Format  func(float64) string // writes a mark on the scale
}

// Column is one step of time.
type Column struct {
	Label   string // on the axis, where there is room
	Title   string // under the pointer
	URL     string // optional. Only a pointer can follow it, so the page must offer it elsewhere too
	Note    string // what people wrote about it, which the page must list too
	Shaded  bool   // an incident fell in it
	Unknown bool   // nothing was measured in it
}

// Stroke is how a series is drawn. Each is also a class in the stylesheet.
type Stroke string

// The strokes.
const (
	Bars   Stroke = "bars"
	Line   Stroke = "line"
	Dashed Stroke = "dashed"
)

// Series has a value for each column. Nil is unknown: no bar, and a break in a line.
type Series struct {
	Label  string
	Tone   Tone
	Stroke Stroke
	Values []*float64
}

// chartSteps is how many parts the scale is cut into.
const chartSteps = 4

// top is the least round number above every stack and line that divides into whole steps.
func (c Chart) top() float64 {
	if c.Top > 0 {
		return c.Top
	}
	highest, stacks := 0.0, make([]float64, len(c.Columns))
	for _, s := range c.Series {
		for i, v := range s.Values {
			if v != nil && s.Stroke == Bars {
				stacks[i] += *v
			}
			if v != nil {
				highest = max(highest, *v, stacks[i])
			}
		}
	}
	for power := 1.0; ; power *= 10 {
		for _, round := range []float64{1, 1.5, 2, 2.5, 3, 4, 5, 6, 8} {
			if step := round * power; step == math.Trunc(step) && step*chartSteps >= highest {
				return step * chartSteps
			}
		}
	}
}

func percent(share float64) string { return strconv.FormatFloat(share*100, 'f', 2, 64) + "%" }

// across is the place of a point so many columns from the left.
func (c Chart) across(columns float64) string { return percent(columns / float64(len(c.Columns))) }

type chartText struct {
	at, text string
	minor    bool // left out on a narrow screen
}

func (c Chart) scale() []chartText {
	marks, top := make([]chartText, chartSteps+1), c.top()
	for i := range marks {
		share := float64(i) / chartSteps
		marks[i] = chartText{at: percent(1 - share), text: c.Format(share * top)}
	}
	return marks
}

func (c Chart) axis() []chartText {
	const most = 8
	every := (len(c.Columns) + most - 1) / most
	var labels []chartText
	for i := 0; i < len(c.Columns); i += every {
		labels = append(labels, chartText{c.across(float64(i) + 0.5), c.Columns[i].Label, len(labels)%2 == 1})
	}
	return labels
}

type chartBox struct {
	x, y, width, height string
	tone                Tone
}

func (c Chart) bars() []chartBox {
	// A few columns would make slabs.
	width := min(0.72, float64(len(c.Columns))/14)
	var boxes []chartBox
	top, stacks := c.top(), make([]float64, len(c.Columns))
	for _, s := range c.Series {
		for i, v := range s.Values {
			if s.Stroke == Bars && v != nil && *v > 0 {
				stacks[i] += *v
				boxes = append(boxes, chartBox{c.across(float64(i) + (1-width)/2), percent(1 - stacks[i]/top), c.across(width), percent(*v / top), s.Tone})
			}
		}
	}
	return boxes
}

// paths draws a series in a box of 100 by 100: its line, and a dot for each value, since one alone makes no line.
func (c Chart) paths(s Series) (line, dots string) {
	var joined, apart strings.Builder
	top, move := c.top(), "M"
	for i, v := range s.Values {
		if v == nil {
			move = "M"
			continue
		}
		point := fmt.Sprintf("%.2f %.2f", (float64(i)+0.5)*100/float64(len(c.Columns)), 100-*v*100/top)
		joined.WriteString(move + point)
		apart.WriteString("M" + point + "h0.001")
		move = "L"
	}
	return joined.String(), apart.String()
}

// unknownRuns joins neighbouring unknown columns, so that no seam shows between them.
func (c Chart) unknownRuns() (runs []chartBox) {
	for i := 0; i < len(c.Columns); i++ {
		from := i
		for i < len(c.Columns) && c.Columns[i].Unknown {
			i++
		}
		if i > from {
			runs = append(runs, chartBox{x: c.across(float64(from)), width: c.across(float64(i - from))})
		}
	}
	return runs
}

func (c Chart) anyNoted() bool {
	return slices.ContainsFunc(c.Columns, func(column Column) bool { return column.Note != "" })
}

// tip is all that shows under the pointer.
func (c Column) tip() string { return strings.TrimSpace(c.Title + "\n" + c.Note) }

func (c Chart) anyShaded() bool {
	for _, column := range c.Columns {
		if column.Shaded {
			return true
		}
	}
	return false
}

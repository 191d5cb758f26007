package board

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// ChartID is the id of a site's Chart.
func ChartID(siteID int32) string { return "chart-" + strconv.Itoa(int(siteID)) }

// ChartView is a site's calls by the half-hour, the last of which is now.
type ChartView struct {
	SiteID int32
	Hidden bool
	Quiet  bool // there are known to be no calls to draw
	Bars   []Bar
	From   string // when the first half-hour began
}

// Bar is one half-hour.
type Bar struct {
	Calls int64
	Gap   bool // an outage may have cost it calls
}

// The chart's own coordinates. The stylesheet stretches it to fit.
const (
	sparkHeight = 40
	sparkStep   = 14
	sparkMargin = 2
	sparkSlots  = 8 // at least, so that an early morning's bars are not huge
)

func (v ChartView) peak() (most int64) {
	for _, bar := range v.Bars {
		most = max(most, bar.Calls)
	}
	return most
}

func (v ChartView) hasGap() bool {
	return slices.ContainsFunc(v.Bars, func(bar Bar) bool { return bar.Gap })
}

func (v ChartView) viewBox() string {
	return fmt.Sprintf("0 0 %d %d", max(len(v.Bars), sparkSlots)*sparkStep, sparkHeight)
}

// bars draws the half-hours from index first up to end. One with no calls in an outage is unknown, and has no bar.
func (v ChartView) bars(first, end int) string {
	var path strings.Builder
	peak := max(v.peak(), 1)
	for i := first; i < end; i++ {
		if bar := v.Bars[i]; bar.Calls > 0 || !bar.Gap {
			height := 1 + bar.Calls*(sparkHeight-1)/peak
			fmt.Fprintf(&path, "M%d %dv-%dh%dv%dz", i*sparkStep+sparkMargin, sparkHeight, height, sparkStep-2*sparkMargin, height)
		}
	}
	return path.String()
}

// shade covers each run of half-hours that had an outage.
func (v ChartView) shade() string {
	var path strings.Builder
	for i, bar := range v.Bars {
		if bar.Gap && (i == 0 || !v.Bars[i-1].Gap) {
			fmt.Fprintf(&path, "M%d %dV0", i*sparkStep, sparkHeight)
		}
		if bar.Gap && (i == len(v.Bars)-1 || !v.Bars[i+1].Gap) {
			fmt.Fprintf(&path, "H%dV%dz", (i+1)*sparkStep, sparkHeight)
		}
	}
	return path.String()
}

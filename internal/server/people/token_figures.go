package people

import (
	"slices"
	"strings"

	"callvault/internal/access/auth"
	pages "callvault/web/templates/people"
)

var figureLabels = map[auth.Figure]string{
	auth.FigureWaiting:      "Callers waiting",
	auth.FigureLongestWait:  "Longest wait",
	auth.FigureOwed:         "Owed a call",
	auth.FigureStaff:        "Staff free, busy and away",
	auth.FigureOnACall:      "On a call",
	auth.FigureAnswered:     "Answered today",
	auth.FigureServiceLevel: "Answered within the target",
	auth.FigureHungUp:       "Hung up waiting",
	auth.FigureChart:        "Chart of today’s calls",
}

// figures reads what a display link is to show. It is nil, which is all, for another
// kind of token, and for a request that was not offered the choice.
func (f *form) figures(role auth.Role) []auth.Figure {
	if role != auth.Display || !f.R.PostForm.Has("figures_offered") && !f.R.PostForm.Has("show") {
		return nil
	}
	return auth.FiguresNamed(f.R.PostForm["show"])
}

// figureTicks has every box ticked, unless a refused form had others.
func (f *form) figureTicks() []pages.FigureTick {
	ticks := make([]pages.FigureTick, len(auth.Figures))
	for i, figure := range auth.Figures {
		ticked := f.Result.Error == "" || slices.Contains(f.R.PostForm["show"], string(figure))
		ticks[i] = pages.FigureTick{Value: string(figure), Label: figureLabels[figure], Ticked: ticked}
	}
	return ticks
}

// shownFigures says what a display link shows, and is empty for any other token.
func shownFigures(token auth.Viewer) string {
	if token.Role != auth.Display {
		return ""
	}
	if len(token.Figures) == len(auth.Figures) {
		return "every figure"
	}
	labels := make([]string, len(token.Figures))
	for i, figure := range token.Figures {
		labels[i] = strings.ToLower(figureLabels[figure])
	}
	return strings.Join(labels, "; ")
}

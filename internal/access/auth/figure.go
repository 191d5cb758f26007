package auth

import (
	"slices"
	"strings"

	"callvault/internal/platform/refusal"
)

// Figure is something on a tile that a display link may show or leave out. These are stored.
type Figure string

// The figures.
const (
	FigureWaiting      Figure = "waiting"
	FigureLongestWait  Figure = "longest-wait"
	FigureOwed         Figure = "owed"
	FigureStaff        Figure = "staff"
	FigureOnACall      Figure = "on-a-call"
	FigureAnswered     Figure = "answered"
	FigureServiceLevel Figure = "service-level"
	FigureHungUp       Figure = "hung-up"
	FigureChart        Figure = "chart"
)

// Figures lists every figure, in the order that forms offer them.
var Figures = []Figure{
	FigureWaiting, FigureLongestWait, FigureOwed, FigureStaff, FigureOnACall, FigureAnswered, FigureServiceLevel, FigureHungUp, FigureChart,
}

// Sees reports whether the viewer may be sent a figure. Only a display link goes without any.
func (v Viewer) Sees(figure Figure) bool {
	return v.Role != Display || slices.Contains(v.Figures, figure)
}

// JoinFigures writes figures as `token add --show` takes them.
func JoinFigures(figures []Figure) string { return strings.Join(convertAll[string](figures), ",") }

// checkFigures returns a token's figures in order, each once. Nil chooses them all.
func checkFigures(role Role, chosen []Figure) ([]Figure, error) {
	switch {
	case chosen == nil:
		return Figures, nil
	case role != Display:
		return nil, refusal.Invalid("only a display link chooses its figures; leave them out, or choose the display role")
	case len(chosen) == 0:
		return nil, refusal.Invalid("a display link must show something; choose at least one figure")
	}
	for _, figure := range chosen {
		if !slices.Contains(Figures, figure) {
			return nil, refusal.Invalid("%.40q is not a figure; choose from %s", figure, JoinFigures(Figures))
		}
	}
	return slices.DeleteFunc(slices.Clone(Figures), func(f Figure) bool { return !slices.Contains(chosen, f) }), nil
}

// FiguresNamed takes figures by name, unchecked. The result is never nil, so no names means no figures.
func FiguresNamed(names []string) []Figure { return convertAll[Figure](names) }

func convertAll[To, From ~string](from []From) []To {
	to := make([]To, len(from))
	for i, text := range from {
		to[i] = To(text)
	}
	return to
}

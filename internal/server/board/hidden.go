package board

import (
	"callvault/internal/access/auth"
	pages "callvault/web/templates/board"
)

// hiddenFrom is the figures that a viewer's link leaves out.
func hiddenFrom(v auth.Viewer) pages.Hidden {
	return pages.Hidden{
		Waiting: !v.Sees(auth.FigureWaiting), Longest: !v.Sees(auth.FigureLongestWait), Owed: !v.Sees(auth.FigureOwed),
		Staff: !v.Sees(auth.FigureStaff), Talking: !v.Sees(auth.FigureOnACall), Answered: !v.Sees(auth.FigureAnswered),
		ServiceLevel: !v.Sees(auth.FigureServiceLevel), Abandoned: !v.Sees(auth.FigureHungUp), Chart: !v.Sees(auth.FigureChart),
	}
}

// withoutHidden empties a tile's hidden figures before anything is worked out from
// them, since a colour, a label, a total or the order of tiles would give them away.
func withoutHidden(v pages.TileView) pages.TileView {
	if v.Hidden.Waiting {
		v.Waiting, v.Doubtful, v.Crowded = 0, 0, false
	}
	if v.Hidden.Longest {
		v.Longest, v.Late = pages.Timer{}, false
	}
	if v.Hidden.Waiting || v.Hidden.Longest {
		v.Staff.Warning = "" // It tells that someone has been waiting a while.
	}
	if v.Hidden.Staff {
		v.Staff = pages.StaffCounts{Hidden: true}
	}
	if v.Hidden.Talking {
		v.Talking, v.TalkingUnknown = 0, false
	}
	if v.Hidden.Owed {
		v.Owed = ""
	}
	return v
}

// tileFace is a site as seen by all the audiences that hide the same figures, and its fragments, which they share.
type tileFace struct {
	view  pages.SiteView
	fresh bool // the view is of the site's latest state

	tile, linkedTile cachedFragment[pages.TileView]
	today            cachedFragment[pages.TodayView]
	chart            cachedFragment[pages.ChartView]
	callers          cachedFragment[pages.CallersView]
}

func (t *siteTile) face(hidden pages.Hidden) *tileFace {
	f := t.faces[hidden]
	if f == nil {
		f = &tileFace{}
		t.faces[hidden] = f
	}
	if !f.fresh {
		state := t.state
		state.hidden = hidden
		f.view, f.fresh = state.withGaps(state.view()), true
	}
	return f
}

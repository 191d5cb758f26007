package callbacks

import (
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/insight/callback"
	"callvault/internal/practice"
	"callvault/web/templates"
	pages "callvault/web/templates/callbacks"
)

const notesInRow = 3

var outcomeBadges = map[callback.Outcome]templates.Badge{
	callback.Spoke:       {Text: "Spoke to them", Tone: templates.Good},
	callback.LeftMessage: {Text: "Left a message", Tone: templates.Held},
	callback.NoAnswer:    {Text: "No answer", Tone: templates.Warn},
	callback.Retry:       {Text: "Try later", Tone: templates.Busy},
	callback.HandedOver:  {Text: "Hand over", Tone: templates.Busy},
	callback.WrongNumber: {Text: "Wrong number", Tone: templates.Plain},
	callback.NotNeeded:   {Text: "No call needed", Tone: templates.Plain},
}

var pauseWords = map[callback.Pause]string{
	callback.HalfHour: "In 30 minutes", callback.OneHour: "In 1 hour", callback.TwoHours: "In 2 hours", callback.FourHours: "In 4 hours",
	callback.NextWorkingDay: "The next working day", callback.NoPause: "Any time: keep it in view",
}

// closingBadge words an outcome that closed a row.
func closingBadge(o callback.Outcome) templates.Badge {
	badge := outcomeBadges[o]
	if o == callback.NoAnswer {
		badge.Text = "Could not reach them"
	}
	return badge
}

// NoteBadge says what someone recorded, without their own words.
func (q Query) NoteBadge(n callback.Note, now time.Time) templates.Badge {
	return noteBadge(n, q.Directory, q.people, now)
}

func noteBadge(n callback.Note, directory *practice.Directory, people auth.Names, now time.Time) templates.Badge {
	badge := outcomeBadges[n.Outcome]
	switch {
	case n.Closing:
		return closingBadge(n.Outcome)
	case n.Outcome == callback.Retry && !n.PutOffUntil.IsZero():
		badge.Text = "Put off until " + spellOnSiteClock(n.PutOffUntil, now, directory.Site(n.SiteID))
	case n.To.Person != "" && n.To.Person == n.By:
		badge.Text = "Taken over"
	case n.To.Person != "":
		badge.Text = "Handed to " + people.Of(n.To.Person)
	case n.To.SiteID != 0:
		badge.Text = "Handed to " + directory.Site(n.To.SiteID).Name
	case n.Outcome == callback.HandedOver:
		badge.Text = "Note" // It was written after the row had gone to another site.
	}
	return badge
}

// notes gives all of the row's own notes, and the number's latest few.
func (q Query) notes(row callback.Row, now time.Time) (notes []pages.Note) {
	for i, n := range row.Notes {
		if i >= notesInRow && !row.Has(n.CallID) {
			continue
		}
		byline := q.people.Of(n.By) + ", " + spellOnSiteClock(n.At, now, q.Directory.Site(row.SiteID))
		if n.SiteID != row.SiteID && (q.viewer.Scope.Allows(n.SiteID) || n.To.SiteID == row.SiteID) {
			byline += ", for " + q.Directory.Site(n.SiteID).Name
		}
		if n.ReopenedBy != "" {
			byline += ", reopened by " + q.people.Of(n.ReopenedBy)
		}
		notes = append(notes, pages.Note{Outcome: q.NoteBadge(n, now).Text, Text: n.Text, Byline: byline})
	}
	return notes
}

package replay

import (
	"cmp"
	"fmt"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/worker"
	"callvault/internal/practice"
)

// Effect is what a replay would do to a call. It is empty for nothing.
type Effect string

// The effects. Their values are stored.
const (
	Added   Effect = "added"
	Changed Effect = "changed"
	Removed Effect = "removed"
)

// Difference is how a replay would leave one call.
type Difference struct {
	CallID         uuid.UUID
	ProviderCallID string
	Site           practice.Site
	StartedAt      time.Time
	Effect         Effect
	Changes        []Change
}

// Change is one field in words. An empty value is not known.
type Change struct{ Field, Before, After string }

func differenceOf(p worker.Prediction, directory *practice.Directory) Difference {
	known := p.Before
	if known.State == "" {
		known = p.After
	}
	d := Difference{CallID: p.ID, ProviderCallID: known.ProviderCallID, Site: directory.Site(known.SiteID), StartedAt: known.StartedAt}
	before, after := valuesOf(p.Before, directory, d.Site.Zone), valuesOf(p.After, directory, d.Site.Zone)
	for i, field := range fields {
		if before[i] != after[i] {
			d.Changes = append(d.Changes, Change{field, before[i], after[i]})
		}
	}
	switch {
	case len(d.Changes) == 0:
	case p.Before.State == "":
		d.Effect = Added
	case p.After.State == "":
		d.Effect = Removed
	default:
		d.Effect = Changed
	}
	return d
}

// fields names what valuesOf returns. The names are stored, joined by commas.
var fields = [...]string{
	"Outcome", "Answer inferred", "Site", "Queue", "Direction", "From", "To", "Taken by",
	"Started", "Waiting since", "Answered", "Ended", "Wait", "Talk", "Whole call", "Checked by a sweep", "Found by a sweep",
	"Blocked", "Hung up while parked or transferred", "Picked up by a machine",
}

func valuesOf(c call.Call, directory *practice.Directory, zone *time.Location) [len(fields)]string {
	if c.State == "" {
		return [len(fields)]string{}
	}
	// To the microsecond, which is all that the database keeps.
	clock := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.In(zone).Format("2006-01-02 15:04:05.999999 MST")
	}
	yesNo := map[bool]string{true: "yes", false: "no"}
	return [...]string{
		cmp.Or(string(c.Outcome), "in progress ("+string(c.State)+")"), yesNo[c.Inferred], directory.Site(c.SiteID).Name, c.Queue,
		string(c.Direction), c.From, c.To, c.Agent,
		clock(c.StartedAt), clock(c.WaitingSince), clock(c.AnsweredAt), clock(c.EndedAt),
		seconds(c.WaitS), seconds(c.TalkS), seconds(c.TotalS), yesNo[c.Settled], yesNo[c.Recovered],
		yesNo[c.Blocked], yesNo[c.Stranded], yesNo[c.Machine],
	}
}

func seconds(n *int32) string {
	if n == nil {
		return ""
	}
	return fmt.Sprintf("%d s", *n)
}

// changedFields is empty for a call that comes or goes as a whole.
func (d Difference) changedFields() []string {
	if d.Effect != Changed {
		return nil
	}
	names := make([]string, len(d.Changes))
	for i, c := range d.Changes {
		names[i] = c.Field
	}
	return names
}

// Tally counts the calls that would differ.
type Tally struct {
	Calls   map[Effect]int64
	byField map[string]int64
}

// TallyOf counts differences.
func TallyOf(differences []Difference) Tally {
	var t Tally
	for _, d := range differences {
		t.add(d.Effect, d.changedFields(), 1)
	}
	return t
}

func (t *Tally) add(effect Effect, changed []string, calls int64) {
	if t.Calls == nil {
		t.Calls, t.byField = map[Effect]int64{}, map[string]int64{}
	}
	t.Calls[effect] += calls
	for _, field := range changed {
		t.byField[field] += calls
	}
}

// Total is how many calls would differ.
func (t Tally) Total() int64 { return t.Calls[Added] + t.Calls[Changed] + t.Calls[Removed] }

// Fields yields each field that would change, with the number of calls.
func (t Tally) Fields(yield func(field string, calls int64) bool) {
	for _, field := range fields {
		if calls := t.byField[field]; calls > 0 && !yield(field, calls) {
			return
		}
	}
}

package callback

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/call"
	"callvault/internal/ingest/callstore"
	"callvault/internal/insight/insightdb"
	"callvault/internal/practice"
	"callvault/internal/practice/patient"
)

// Row is a case, with what has been done about its number.
type Row struct {
	Case
	Claim     Claim
	Contacts  []Contact // since the first attempt, oldest first
	Notes     []Note    // newest first
	Elsewhere []OtherRow
	// PutOffUntil is when a waiting row comes back into view. It is zero for one that is in view.
	PutOffUntil time.Time
	HandedTo    string            // the colleague who is to ring, if it is not for everyone
	Patients    []patient.Patient // only in a View

	keptUntil  time.Time                  // when it expires if it is still waiting
	closings   []insightdb.CallbackAction // those that nobody has undone
	actedAt    time.Time                  // the time of the latest action
	lastAction insightdb.CallbackAction
	tries      tryCount
	handOverID int64 // the action that set HandedTo
	departures []Row // the row as it left each site that handed it on, oldest first
}

// Claim says who is ringing a caller. The zero value is nobody.
type Claim struct {
	By    string
	Until time.Time

	actionID int64
}

// Result says why a call did not clear a row.
type Result string

// The results of a contact. All but the last are of calls that the practice made.
const (
	Unanswered     Result = "unanswered"
	TooShort       Result = "too_short" // or not known to have lasted ShortestConversation
	Machine        Result = "machine"
	SpokeElsewhere Result = "spoke_elsewhere" // another site rang them
	RangElsewhere  Result = "rang_elsewhere"  // they got through to another site, and have a voicemail at this one
)

// Contact is a call with the number that left its row on the list.
type Contact struct {
	SiteID int32
	At     time.Time
	Result Result
}

// OtherRow is the same number's row at another site.
type OtherRow struct {
	SiteID    int32
	ClaimedBy string
}

// Note is what someone recorded about a call-back.
type Note struct {
	SiteID      int32
	Number      string
	CallID      uuid.UUID // the first attempt
	Attempts    int
	OwedSince   time.Time
	Outcome     Outcome
	Text        string
	By          string
	At          time.Time
	ReopenedBy  string
	Closing     bool // it closed the row
	PutOffUntil time.Time
	To          Recipient // only when HandedOver
}

func noteOf(a insightdb.CallbackAction, reopenedBy string) Note {
	n := Note{
		SiteID: a.SiteID, Number: a.Number, CallID: a.CallID, Attempts: len(a.CallIds), OwedSince: a.OwedSince,
		Outcome: Outcome(a.Outcome), Text: a.Note, By: a.DoneBy, At: a.DoneAt, ReopenedBy: reopenedBy,
		Closing: kind(a.Kind) == kindClose, To: Recipient{Person: a.ToPerson, SiteID: siteOrNone(a.ToSiteID)},
	}
	if kind(a.Kind) == kindTry && a.Until != nil {
		n.PutOffUntil = *a.Until
	}
	return n
}

func notOwed(c callstore.Row) Row {
	alone := Attempt{
		CallID: c.ID, SiteID: c.SiteID, WaitS: c.WaitS, Outcome: cmp.Or(call.Outcome(c.Outcome), call.Unknown), Line: c.ToNumber, Queue: c.Queue,
		StartedAt: c.StartedAt, EndedAt: *cmp.Or(c.EndedAt, &c.StartedAt),
	}
	return Row{Case: Case{SiteID: c.SiteID, Number: c.FromNumber, Attempts: []Attempt{alone}, State: NotOwed}}
}

// recent keeps a call's id from being a way into history, which not every viewer may read.
func (r Row) recent(now time.Time) bool {
	return r.State == Waiting || now.Sub(practice.Later(r.Last().StartedAt, r.actedAt)) < NoteLife
}

// seenFrom leaves out what belongs to the sites outside a scope.
func (r Row) seenFrom(scope practice.Scope) Row {
	r.Contacts = slices.DeleteFunc(slices.Clone(r.Contacts), func(c Contact) bool { return !scope.Allows(c.SiteID) })
	r.Notes = slices.DeleteFunc(slices.Clone(r.Notes), func(n Note) bool { return !scope.Allows(n.SiteID) && !r.Has(n.CallID) })
	r.Elsewhere = slices.DeleteFunc(slices.Clone(r.Elsewhere), func(o OtherRow) bool { return !scope.Allows(o.SiteID) })
	return r
}

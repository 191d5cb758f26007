package callback

// This file hands a row to a colleague or to another site.
//
// A row that goes to another site goes whole: that site's calls clear it, and its reports count it.
// The site that it left keeps only a picture of the row as it was then.

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// ErrBadRecipient refuses a hand-over.
var ErrBadRecipient = refusal.Invalid("choose a colleague who works at this site, or another site that is open")

// Recipient is a colleague, by e-mail address, or else a site, by id.
type Recipient struct {
	Person string
	SiteID int32
}

// siteOrNone can use zero for none, since no row is ever handed to Unassigned.
func siteOrNone(id *int32) int32 {
	if id == nil {
		return 0
	}
	return *id
}

// HandOver makes a row someone else's to ring. Like Record, it puts back a row that has left the list.
// Handing it to oneself takes it over from a colleague.
func (s *Service) HandOver(ctx context.Context, who Actor, callID uuid.UUID, to Recipient, text string) (Row, error) {
	return s.withNote(ctx, who, callID, HandedOver, text, func(l lockedRow, action insightdb.CallbackActionAddParams) error {
		if action.ToPerson = to.Person; to.Person == "" {
			action.ToSiteID = &to.SiteID
		}
		if l.State == Waiting && l.repeats(action) {
			return nil
		}
		if err := l.checkRecipient(ctx, to); err != nil {
			return err
		}
		return l.keepOwed(ctx, action)
	})
}

func (l lockedRow) checkRecipient(ctx context.Context, to Recipient) error {
	if to.Person != "" {
		found, err := insightdb.New(l.q).CallbackColleagueLock(ctx, insightdb.CallbackColleagueLockParams{Email: to.Person, SiteID: l.SiteID})
		if err != nil {
			return fmt.Errorf("find the colleague: %w", err)
		}
		if len(found) == 0 {
			return ErrBadRecipient
		}
		return nil
	}
	directory, err := practice.Load(ctx, l.q)
	if err != nil {
		return err
	}
	if to.SiteID == l.SiteID || !slices.Contains(practice.IDs(directory.Sites()), to.SiteID) {
		return ErrBadRecipient
	}
	return nil
}

func (f *foldState) handOver(r *Row, a insightdb.CallbackAction, at time.Time) {
	if a.ToPerson != "" {
		r.HandedTo, r.handOverID = a.ToPerson, a.ID
	}
	if a.ToSiteID == nil || *a.ToSiteID == r.SiteID {
		return
	}
	left := Case{SiteID: r.SiteID, Number: r.Number, Attempts: slices.Clone(r.Attempts), State: Moved, SettledAt: at}
	r.departures = append(r.departures, Row{Case: left, actedAt: at})
	delete(f.waiting, r.SiteID)
	r.SiteID, r.Claim, r.HandedTo, r.handOverID = *a.ToSiteID, Claim{}, "", 0
	f.putBack(r, at)
}

// asLeft is the row as it last left a site that passes the test, with that site's own notes.
func (r Row) asLeft(site func(id int32) bool) (Row, bool) {
	for _, left := range slices.Backward(r.departures) {
		if site(left.SiteID) {
			left.Notes = slices.DeleteFunc(slices.Clone(r.Notes), func(n Note) bool { return n.SiteID != left.SiteID })
			return left, true
		}
	}
	return Row{}, false
}

// at is the row if it is at a site that passes the test, or else as it left one.
func (r Row) at(site func(id int32) bool) (Row, bool) {
	if site(r.SiteID) {
		return r, true
	}
	return r.asLeft(site)
}

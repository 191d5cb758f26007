package ignore

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"callvault/internal/call/phone"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
	"callvault/internal/practice/practicedb"
)

const (
	// ReasonMax is the most characters in a reason.
	ReasonMax = 200
	// numbersMax keeps the marks few enough for every query of figures to hold them in memory.
	numbersMax = 1000
)

// The refusals. None quotes a number.
var (
	ErrWithheld   = refusal.Invalid("a withheld number cannot be marked, since many different people ring that way")
	errErased     = refusal.Invalid("this caller has been erased, so there is no number to mark")
	errReason     = refusal.Invalid("give a reason of one line, with up to %d characters", ReasonMax)
	errNoSite     = refusal.Invalid("choose at least one site")
	errNotYours   = refusal.Forbidden("only someone who has all the sites of a mark can make it or undo it")
	errTooMany    = refusal.Invalid("%d numbers are marked, which is the most; undo some that no longer ring", numbersMax)
	errEverywhere = refusal.Conflict("that number is marked for all sites; undo that mark first, and then mark it for the sites that need it")
	errNotMarked  = refusal.Conflict("there is no such mark; it may have been undone already")
)

// Request asks for a number to be marked.
type Request struct {
	Number string // whole, as calls hold it
	Where  practice.Scope
	Reason string
	By     string
	At     time.Time
}

// CheckNumber refuses what stands for no one caller.
func CheckNumber(number string) error {
	switch {
	case number == "" || phone.IsWithheld(number):
		return ErrWithheld
	case phone.IsAlias(number):
		return errErased
	}
	return nil
}

func (r Request) check(allowed practice.Scope) error {
	switch {
	case !r.Where.All && (len(r.Where.Sites) == 0 || slices.Contains(r.Where.Sites, practice.EverySite)):
		return errNoSite
	case !allowed.Includes(r.Where):
		return errNotYours
	case !practice.IsLine(r.Reason, ReasonMax):
		return errReason
	}
	return CheckNumber(r.Number)
}

// Add marks a number for someone who has the allowed sites. Marking it again changes the reason,
// and a mark for all sites takes the place of those for single ones.
func Add(ctx context.Context, e *practice.Editor, allowed practice.Scope, r Request) error {
	r.Reason = strings.TrimSpace(r.Reason)
	if err := r.check(allowed); err != nil {
		return err
	}
	held, err := Of(ctx, e.Tx(), r.Number)
	if err != nil {
		return err
	}
	switch others, err := practicedb.New(e.Tx()).IgnoredOthersCount(ctx, r.Number); {
	case err != nil:
		return fmt.Errorf("count the numbers that are left out: %w", err)
	case others >= numbersMax:
		return errTooMany
	case !r.Where.All && slices.ContainsFunc(held, Mark.Everywhere):
		return errEverywhere
	}
	siteIDs := slices.Compact(slices.Sorted(slices.Values(r.Where.Sites)))
	if r.Where.All {
		siteIDs = []int32{practice.EverySite}
		if err := held.remove(ctx, e); err != nil {
			return err
		}
	}
	err = practicedb.New(e.Tx()).IgnoredSet(ctx, practicedb.IgnoredSetParams{Number: r.Number, SiteIds: siteIDs, Reason: r.Reason, MarkedBy: r.By, MarkedAt: r.At})
	if err != nil {
		return fmt.Errorf("mark a number: %w", err)
	}
	return nil
}

// Undo takes away marks by their ids, for someone who has the allowed sites, and returns them.
func Undo(ctx context.Context, e *practice.Editor, allowed practice.Scope, ids []int32) (Marks, error) {
	marks, err := marksOf(practicedb.New(e.Tx()).IgnoredByID(ctx, ids))
	switch {
	case err != nil:
		return nil, err
	case len(marks) == 0:
		return nil, errNotMarked
	case slices.ContainsFunc(marks, func(m Mark) bool { return !m.Within(allowed) }):
		return nil, errNotYours
	}
	return marks, marks.remove(ctx, e)
}

// UndoNumber takes away a number's marks at some sites, or all its marks.
func UndoNumber(ctx context.Context, e *practice.Editor, number string, where practice.Scope) error {
	held, err := Of(ctx, e.Tx(), number)
	switch held = held.Touching(where); {
	case err != nil:
		return err
	case len(held) == 0:
		return errNotMarked
	case !where.All && slices.ContainsFunc(held, Mark.Everywhere):
		return errEverywhere
	}
	return held.remove(ctx, e)
}

func (marks Marks) remove(ctx context.Context, e *practice.Editor) error {
	ids := make([]int32, len(marks))
	for i, m := range marks {
		ids[i] = m.ID
	}
	if err := practicedb.New(e.Tx()).IgnoredRemove(ctx, ids); err != nil {
		return fmt.Errorf("undo a mark: %w", err)
	}
	return nil
}

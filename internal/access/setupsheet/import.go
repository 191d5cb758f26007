package setupsheet

import (
	"context"
	"fmt"
	"strings"

	"callvault/internal/access/audit"
	"callvault/internal/access/auth"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// The refusals of Apply. With either, its plan says why.
var (
	ErrFaults      = refusal.Invalid("nothing was changed, since some rows have faults; put them right and try again")
	ErrPlanChanged = refusal.Conflict("nothing was changed, since the set-up is no longer what it was at the preview; check the changes again")
)

// Edit runs a change of the practice, as practice.Edit or practice.Rehearse does.
type Edit func(context.Context, func(*practice.Editor) error) error

// Importer applies files on an admin's behalf.
type Importer struct {
	Edit, Rehearse Edit
	Accounts       *auth.Accounts
	// By has the time and the actor, for each changed row's line in the audit log.
	By audit.Entry
	// UserID is the admin's own, or zero at a terminal.
	UserID int32
}

// Preview makes every change and takes it back, so that it cannot disagree with Apply.
func (im Importer) Preview(ctx context.Context, f *File) (Plan, error) {
	plan, err := im.try(ctx, f, im.Rehearse, func(*run) error { return nil })
	plan.Links = nil
	return plan, err
}

// Apply makes all of the file's changes or none. Given a preview's digest, it makes only the changes that were shown.
func (im Importer) Apply(ctx context.Context, f *File, digest string) (Plan, error) {
	return im.try(ctx, f, im.Edit, func(r *run) error {
		if len(r.plan.Faulty) > 0 {
			return ErrFaults
		}
		if digest != "" && digest != r.plan.Digest() {
			return ErrPlanChanged
		}
		return r.record(ctx)
	})
}

func (im Importer) try(ctx context.Context, f *File, edit Edit, finish func(*run) error) (Plan, error) {
	r := &run{Importer: im, plan: Plan{Notes: f.notes}, seen: map[string]string{}, failed: map[string]bool{}}
	err := edit(ctx, func(e *practice.Editor) error {
		r.edit, r.Accounts = e, im.Accounts.Within(e)
		if err := r.rows(ctx, f); err != nil {
			return err
		}
		return finish(r)
	})
	if err != nil {
		r.plan.Links = nil
	}
	return r.plan, err
}

// run is one pass over a file, inside one transaction.
type run struct {
	Importer
	edit          *practice.Editor
	users, tokens []auth.Account
	plan          Plan
	// seen has the row that first named each site, person and place.
	seen map[string]string
	// failed has the names of sites and regions on faulty rows, in lower case, so that their people are not blamed too.
	failed map[string]bool
}

func (r *run) rows(ctx context.Context, f *File) (err error) {
	if r.users, err = r.Accounts.Users(ctx); err != nil {
		return err
	}
	if r.tokens, err = r.Accounts.Tokens(ctx); err != nil {
		return err
	}
	for _, row := range f.sites {
		line := Line{Where: row.where, Faults: row.faults}
		if err := line.refuse(r.site(ctx, row, &line)); err != nil {
			return err
		}
		if r.plan.add(line); len(line.Faults) > 0 {
			for _, c := range []column{colSite, colName, colRegion} {
				r.failed[strings.ToLower(row.text(c))] = true
			}
		}
	}
	for _, row := range adminsFirst(f.people) {
		line := Line{Where: row.where, Faults: row.faults, Person: true}
		if err := line.refuse(r.person(ctx, row, &line)); err != nil {
			return err
		}
		r.plan.add(line)
	}
	return nil
}

// once refuses a thing that an earlier row has named, since the two could undo each other at every import.
func (r *run) once(line *Line, thing string) error {
	if first, seen := r.seen[thing]; seen && first != line.Where {
		return refusal.Invalid("%s is also in %s; keep it in one row", thing, strings.Replace(first, "Row", "row", 1))
	}
	r.seen[thing] = line.Where
	return nil
}

func (r *run) record(ctx context.Context) error {
	for _, line := range r.plan.Changed {
		entry := r.By
		entry.Action, entry.Outcome = line.Action(), audit.Done
		entry.Detail = fmt.Sprintf("%s, from a spreadsheet: %s", audit.Name(line.Subject), strings.Join(line.Changes, "; "))
		if _, err := audit.Write(ctx, r.edit.Tx(), entry); err != nil {
			return err
		}
	}
	return nil
}

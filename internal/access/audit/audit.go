// Package audit records who did what. A line is written before the deed and
// finished after it, so a crash in between leaves a trace and not a blank.
package audit

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/access/accessdb"
	"callvault/internal/platform/postgres"
)

// Via is how someone reached Callvault.
type Via string

// The values of Via.
const (
	Browser Via = "browser"
	Token   Via = "token"
	Command Via = "command"
	// SignOn is what Callvault does by itself, on the word of the identity provider.
	SignOn Via = "single sign-on"
	// Schedule is what Callvault does by itself, when its time has come.
	Schedule Via = "schedule"
)

// Outcome is what came of an action.
type Outcome string

// The outcomes.
const (
	Done       Outcome = "done"
	Refused    Outcome = "refused"
	Failed     Outcome = "failed"
	Unfinished Outcome = "unfinished" // still under way, or its end could not be written
)

// Outcomes lists every outcome.
var Outcomes = []Outcome{Done, Refused, Failed, Unfinished}

// Entry is one line of the log.
type Entry struct {
	ID int64
	At time.Time
	// Actor is the name of an account that exists, or empty. It is never what a stranger typed.
	Actor   string
	Via     Via
	Address string
	Action  string // noun.verb
	Detail  string
	Outcome Outcome
}

// Write adds a line and returns its id.
func Write(ctx context.Context, q postgres.Querier, e Entry) (int64, error) {
	id, err := accessdb.New(q).AuditInsert(ctx, accessdb.AuditInsertParams{
		At: e.At, Actor: Name(e.Actor), Via: string(e.Via), Address: e.Address, Action: e.Action, Detail: Scrub(e.Detail), Outcome: string(e.Outcome),
	})
	if err != nil {
		return 0, fmt.Errorf("write the audit log: %w", err)
	}
	return id, nil
}

// Has reports whether a line like e was written at most so long before it.
func Has(ctx context.Context, q postgres.Querier, e Entry, within time.Duration) (bool, error) {
	found, err := accessdb.New(q).AuditHas(ctx, accessdb.AuditHasParams{
		Since: e.At.Add(-within), Actor: Name(e.Actor), Via: string(e.Via), Action: e.Action, Detail: Scrub(e.Detail), Outcome: string(e.Outcome),
	})
	if err != nil {
		return false, fmt.Errorf("read the audit log: %w", err)
	}
	return found, nil
}

// Finish gives an unfinished line its detail and outcome. No other line is ever changed.
func Finish(ctx context.Context, q postgres.Querier, e Entry) error {
	if err := accessdb.New(q).AuditFinish(ctx, accessdb.AuditFinishParams{ID: e.ID, Detail: Scrub(e.Detail), Outcome: string(e.Outcome)}); err != nil {
		return fmt.Errorf("finish a line of the audit log: %w", err)
	}
	return nil
}

// Package instance lets those that share a database tell each other whether they
// are taking webhooks and have stored all that they took. An instance is a data
// folder, since that is where its spool is.
package instance

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/vault/vaultdb"
)

// Lapse is for how long a report, or a self-test, is proof.
const Lapse = 20 * time.Second

// Report is what an instance says of itself. The zero value says that all is well.
type Report struct {
	Spooled       int64
	Spooling      bool
	Refusing      bool   // genuine webhooks are answered 503
	Unreadable    string // why its spool cannot be read
	Unproven      string // why its self-test has lapsed
	ClockLeap     time.Duration
	LockedSources []int32 // whose secrets it cannot read
}

// Instance is one instance's latest report.
type Instance struct {
	Report
	ID, Host, Folder string
	Age              time.Duration // of the report
	// Running means that the report is fresh.
	Running bool
	// Stopped means that it stopped cleanly, but may have left webhooks in its spool.
	Stopped bool
	// Restored means that it is known only from a backup. It is waited for as long as a report lasts, and then forgotten.
	Restored bool

	reportedAt time.Time
}

// Name tells an admin where to find it.
func (i Instance) Name() string { return fmt.Sprintf("%s (%s on %s)", i.ID, i.Folder, i.Host) }

// Well reports whether it is running, and says that nothing is wrong.
func (i Instance) Well() bool { return i.Condition() == running }

const running = "is running"

// Condition completes "It ...".
func (i Instance) Condition() string {
	switch {
	case i.Restored:
		return "was running when the restored backup was made"
	case i.Stopped && i.Unreadable != "":
		return "stopped with a spool that it could not read"
	case i.Stopped:
		return "stopped with webhooks in its spool"
	case !i.Running:
		return "has gone silent without a clean stop"
	case i.Refusing || len(i.LockedSources) > 0:
		return "is answering webhooks with 503"
	case i.Unreadable != "":
		return "cannot read its spool"
	case i.Spooling || i.Spooled > 0:
		return "is keeping webhooks in its spool"
	case i.Unproven != "":
		return "is failing its self-test"
	case i.ClockLeap != 0:
		return "has a clock that has leapt"
	default:
		return running
	}
}

// List returns every instance but those that stopped cleanly with an empty spool.
func List(ctx context.Context, q postgres.Querier) ([]Instance, error) {
	rows, err := vaultdb.New(q).InstanceList(ctx, int32(Lapse/time.Second))
	if err != nil {
		return nil, fmt.Errorf("read the instances' reports: %w", err)
	}
	list := make([]Instance, len(rows))
	for n, row := range rows {
		r := row.Instance
		i := Instance{
			ID: r.ID, Host: r.Host, Folder: r.Folder, Age: time.Duration(row.AgeMs) * time.Millisecond,
			Stopped: r.Stopped, Restored: r.RestoredAt != nil, reportedAt: r.ReportedAt,
			Report: Report{
				Spooled: r.Spooled, Spooling: r.Spooling, Refusing: r.Refusing, Unreadable: r.Unreadable, Unproven: r.Unproven,
				ClockLeap: time.Duration(r.ClockLeapMs) * time.Millisecond, LockedSources: r.LockedSources,
			},
		}
		// A report from the future was dated by a clock that has leapt back since.
		i.Running = !i.Stopped && !i.Restored && !row.BeforeStart && i.Age > -time.Second && i.Age < Lapse
		list[n] = i
	}
	return list, nil
}

// The ways in which an admin's request is refused.
var (
	ErrUnknown = refusal.NotFound("there is no such instance").WithCommand(`"callvault instance list" names them`)
	ErrRunning = refusal.Invalid("that instance is still running, so it was not retired; stop it, and it leaves the list by itself")
	ErrNoLeap  = refusal.Invalid("that instance does not report a clock that has leapt, so there is nothing to confirm")
)

func find(ctx context.Context, q postgres.Querier, id string) (Instance, error) {
	list, err := List(ctx, q)
	if err != nil {
		return Instance{}, err
	}
	at := slices.IndexFunc(list, func(i Instance) bool { return i.ID == id })
	if at < 0 {
		return Instance{}, ErrUnknown
	}
	return list[at], nil
}

// RetiredNote says what retiring an instance means.
const RetiredNote = "Any webhooks in its spool stay missing, unless a sweep fetches their calls or its data folder is started again."

// Retire stops waiting for an instance that is gone for good. If it does start again, it reports and drains its spool as usual.
func Retire(ctx context.Context, q postgres.Querier, id string) (Instance, error) {
	i, err := find(ctx, q, id)
	if err != nil {
		return i, err
	}
	if i.Running {
		return i, ErrRunning
	}
	retired, err := vaultdb.New(q).InstanceRetire(ctx, vaultdb.InstanceRetireParams{ID: id, ReportedAt: i.reportedAt})
	if err != nil {
		return i, fmt.Errorf("retire an instance: %w", err)
	}
	if retired == 0 {
		return i, ErrRunning // It has just reported.
	}
	return i, nil
}

// ConfirmClock tells an instance that the time to which its clock leapt is right.
func ConfirmClock(ctx context.Context, q postgres.Querier, id string) error {
	if _, err := find(ctx, q, id); err != nil {
		return err
	}
	confirmed, err := vaultdb.New(q).InstanceConfirmClock(ctx, id)
	if err != nil {
		return fmt.Errorf("confirm an instance's clock: %w", err)
	}
	if confirmed == 0 {
		return ErrNoLeap
	}
	return nil
}

// AnyHasServed reports whether an instance has reported to this very database, and not only to one that it was restored from.
func AnyHasServed(ctx context.Context, q postgres.Querier) (bool, error) {
	return vaultdb.New(q).InstallationIsServed(ctx)
}

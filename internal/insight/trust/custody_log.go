package trust

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

// The kinds of period in a custody log. They are stored.
const (
	Ran     = "ran"
	Refused = "refused"
)

const (
	custodyFile = "outage.json"
	// unsavedLongest is how long the database may lag before the log goes to the data folder too.
	unsavedLongest = 3 * time.Second
	// runsRemembered bounds what a process keeps of its runs once they are saved.
	runsRemembered = 100
)

// Intake is what a custody log watches of its instance.
type Intake struct {
	Instance string
	Custody  func() vault.Custody
	Refusals func() int64 // how many deliveries this process has answered with 503
	Proof    func() vault.Proof
	Now      func() time.Time
}

// CustodyLog is one instance's account of when it took webhooks. An outage is
// held to have lost nothing only for as long as these accounts show it.
type CustodyLog struct {
	path   string
	intake Intake

	mu            sync.Mutex
	account       custodyAccount
	notedAt       time.Time // by the machine's clock, like savedAt
	savedAt       time.Time
	refusalsSeen  int64
	refusedAt     time.Time
	onDisk, ended bool
}

// custodyAccount waits in the data folder while the database is away, so that a restart
// costs only the time between the two processes. Losing it makes a gap longer, never shorter.
type custodyAccount struct {
	Runs     []practice.Period `json:"runs"` // the last is the present one
	Refusals []practice.Period `json:"refusals"`
	// SavedRuns is how many of the first runs are whole in the database.
	SavedRuns int `json:"saved_runs"`
}

// NewCustodyLog begins a run.
func NewCustodyLog(dataDir string, intake Intake) *CustodyLog {
	l := &CustodyLog{path: filepath.Join(dataDir, custodyFile), intake: intake, notedAt: time.Now(), savedAt: time.Now()}
	left, err := os.ReadFile(l.path)
	l.onDisk = err == nil
	if json.Unmarshal(left, &l.account) != nil || l.account.SavedRuns < 0 || l.account.SavedRuns > len(l.account.Runs) {
		l.account = custodyAccount{}
	}
	now := intake.Now()
	l.account.Runs = append(l.account.Runs, practice.Period{From: now, To: now})
	return l
}

// Note brings the account up to now. It must be called about every second, and never waits for the database.
func (l *CustodyLog) Note() {
	l.mu.Lock()
	defer l.mu.Unlock()
	since := l.note()
	if !l.intake.Custody().Diverted && time.Since(l.savedAt) < unsavedLongest {
		return
	}
	body, _ := json.Marshal(l.account) // It holds nothing that cannot be encoded.
	if l.onDisk = true; os.WriteFile(l.path+".new", body, 0o600) != nil || os.Rename(l.path+".new", l.path) != nil {
		l.noteRefusal(since) // With no disk or no file descriptors, webhooks cannot be taken either.
	}
}

// note returns the time that it has added.
func (l *CustodyLog) note() practice.Period {
	now, run := l.intake.Now(), &l.account.Runs[len(l.account.Runs)-1]
	since := practice.Period{From: run.To, To: now}
	// The wall clock shows a machine that slept, which the monotonic one may not.
	switch frozen := max(time.Since(l.notedAt), time.Now().Round(0).Sub(l.notedAt)); {
	case l.ended:
	case frozen > gapLeast, now.Before(run.To):
		since.From = now
		l.account.Runs = append(l.account.Runs, since)
	default:
		run.To = now
	}
	l.notedAt = time.Now()
	if refusals := l.intake.Refusals(); refusals != l.refusalsSeen || l.intake.Custody().Refusing() {
		l.refusalsSeen = refusals
		l.noteRefusal(since)
	}
	// A webhook that never got through the socket is in no count. A self-test that fails further on shows that one would have.
	if p := l.intake.Proof(); !l.ended && (p.FailedAt == vault.AtSocket || p.FailedAt == "" && Lapsed(p)) {
		l.noteRefusal(practice.Period{From: now.Add(-min(p.Age, instance.Lapse+gapLeast)), To: now})
	}
	return since
}

func (l *CustodyLog) noteRefusal(p practice.Period) {
	// A request may have waited a second for the database before it was refused.
	p.From, l.refusedAt = p.From.Add(-time.Second), p.To
	if last := len(l.account.Refusals) - 1; last >= 0 && !l.account.Refusals[last].To.Before(p.From) && !l.account.Refusals[last].To.After(p.To) {
		l.account.Refusals[last] = practice.Period{From: practice.Earlier(l.account.Refusals[last].From, p.From), To: p.To}
	} else {
		l.account.Refusals = append(l.account.Refusals, p)
	}
}

// EndRun says that the instance takes no more webhooks. If it can still Save, it has stopped cleanly.
func (l *CustodyLog) EndRun() {
	l.Note()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ended = true
}

// Save writes the account to the database, unless some of what was taken may still be in the spool.
func (l *CustodyLog) Save(ctx context.Context, q postgres.Querier) error {
	l.mu.Lock()
	l.note()
	rows := insightdb.CustodyPeriodsSaveParams{Instance: l.intake.Instance}
	runs, refusals := slices.Clone(l.account.Runs), slices.Clone(l.account.Refusals)
	for kind, list := range map[string][]practice.Period{Ran: runs[l.account.SavedRuns:], Refused: refusals} {
		for i, p := range list {
			// One statement may not write a key twice, and a clock that stands or goes back can repeat a start.
			if !slices.ContainsFunc(list[i+1:], func(o practice.Period) bool { return o.From.Equal(p.From) }) {
				rows.Kinds, rows.Stoppeds = append(rows.Kinds, kind), append(rows.Stoppeds, l.ended && kind == Ran && i == len(list)-1)
				rows.StartedAts, rows.EndedAts = append(rows.StartedAts, p.From), append(rows.EndedAts, p.To)
			}
		}
	}
	l.mu.Unlock()
	if c := l.intake.Custody(); c.Diverted || c.Spool.Events > 0 || c.Spool.Unreadable != "" {
		return nil
	}
	if err := insightdb.New(q).CustodyPeriodsSave(ctx, rows); err != nil {
		return fmt.Errorf("record when webhooks were taken: %w", err)
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	forgotten := max(len(runs)-runsRemembered, 0)
	l.account.Runs, l.account.SavedRuns = l.account.Runs[forgotten:], len(runs)-1-forgotten
	// The last refusal may still grow.
	l.account.Refusals, l.savedAt = l.account.Refusals[max(len(refusals)-1, 0):], time.Now()
	if l.onDisk {
		l.onDisk = os.Remove(l.path) != nil
	}
	return nil
}

// ranDuring returns the parts of a period in which this instance ran, and whether it refused a webhook in it.
func (l *CustodyLog) ranDuring(p practice.Period) (ran practice.Periods, refused bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.note()
	for _, run := range l.account.Runs {
		ran = ran.Plus(run.Within(p))
	}
	return ran, l.refusedAt.After(p.From)
}

// PruneRefusals deletes the older periods of refused webhooks that no incident overlaps.
func PruneRefusals(ctx context.Context, q postgres.Querier, before time.Time) error {
	return insightdb.New(q).CustodyRefusalsPrune(ctx, before)
}

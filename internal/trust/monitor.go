package trust

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"callvault/internal/practice"
	"callvault/internal/source"
	"callvault/internal/store"
	"callvault/internal/vault"
	"callvault/internal/wake"
)

const (
	checkEvery   = time.Second
	checkTimeout = 3 * time.Second
)

// Monitor keeps this instance's verdict current.
type Monitor struct {
	Queries   *store.Queries
	Practice  *practice.Cache
	Sources   *source.Cache
	Limits    Limits
	DataDir   string // whose disk is watched
	Custody   func() vault.Custody
	WentBlind func(error) // called when the database can no longer be read
	Changed   func()      // called when the reasons differ from before
	Now       func() time.Time
	Log       *slog.Logger
	Storage   func(context.Context) Storage // may be nil

	checking sync.Mutex
	current  atomic.Pointer[Verdict]
	usual    atomic.Pointer[map[int32]*Usual]

	certificate    atomic.Pointer[CertificateState]
	certificateDue atomic.Bool
}

// Current returns the last verdict, which is at most a few seconds old.
func (m *Monitor) Current() Verdict {
	if v := m.current.Load(); v != nil {
		return *v
	}
	return Judge(Observations{Now: m.Now(), CannotRead: true}, m.Limits)
}

// Run checks every second until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	for wake.Pause(ctx, checkEvery) {
		m.Check(ctx)
	}
}

// Check reads the database now and returns the new verdict. It also brings the
// caches of sites and sources up to date.
func (m *Monitor) Check(ctx context.Context) Verdict {
	// A request that goes away must not look like a database that did.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTimeout)
	defer cancel()
	asked := m.current.Load()
	m.checking.Lock()
	defer m.checking.Unlock()
	last := m.current.Load()
	if deadline, _ := ctx.Deadline(); last != asked && time.Until(deadline) < checkTimeout/2 {
		return *last // Checks are slow, and one has just finished.
	}

	certificateDue := m.certificateDue.Load()
	o, open, err := m.observe(ctx)
	o.CannotRead = err != nil
	v := m.judge(o)
	for _, i := range open {
		if Code(i.Code) == Certificate && certificateDue && v.Machine.Certificate == nil {
			v.Reasons = append(v.Reasons, Reason{Code: Certificate, Since: i.StartedAt, Message: i.Message, Remedy: certificateRemedy})
		}
	}
	if m.Storage != nil {
		v.Reasons = append(v.Reasons, m.Storage(ctx).Reasons(v.At)...)
	}
	if last == nil {
		last = &Verdict{}
	}
	keepStarts(v.Reasons, last.Reasons, open)
	m.current.Store(&v)
	if v.Blind && !last.Blind {
		m.Log.Error("cannot read the database", "error", err)
		m.WentBlind(err)
	}
	if !slices.Equal(v.Reasons, last.Reasons) {
		m.Changed()
	}
	return v
}

// CheckMachine judges what can be seen without a database.
func (m *Monitor) CheckMachine() Verdict {
	return m.judge(Observations{Now: m.Now(), CannotRead: true})
}

func (m *Monitor) judge(o Observations) Verdict {
	o.Custody, o.Machine.FreeBytes, o.Machine.Certificate = m.Custody(), freeBytes(m.DataDir), m.certificate.Load()
	if o.CannotRead {
		o.Installation = ""
	}
	return Judge(o, m.Limits)
}

// keepStarts gives a reason that continues the start it had before, in this
// process or, through its open incident, in another.
func keepStarts(reasons, before []Reason, open []store.Incident) {
	starts := map[subject]time.Time{}
	for _, r := range before {
		starts[r.subject()] = r.Since
	}
	for _, incident := range open {
		starts[subject{Code(incident.Code), incident.SiteID, incident.SourceID}] = incident.StartedAt
	}
	for i, r := range reasons {
		if start, ok := starts[r.subject()]; ok && start.Before(r.Since) {
			reasons[i].Since = start
		}
	}
}

package trust

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"callvault/internal/ingest/source"
	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/clock"
	"callvault/internal/platform/disk"
	"callvault/internal/platform/installation"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

const (
	checkEvery   = time.Second
	checkTimeout = 3 * time.Second
	// verdictLife allows for two slow checks, and still raises the banner within 30 s of the last proof.
	verdictLife = 8 * time.Second
)

// Self is the instance that a monitor runs in.
type Self struct {
	ID        string
	Proof     func() vault.Proof
	Clock     clock.Source
	Leaps     *clock.LeapDetector
	StartedAt time.Duration // by Clock.Uptime
}

// Monitor keeps this instance's verdict current.
type Monitor struct {
	Self         *Self // nil in a command, which looks on from outside
	DB           postgres.Querier
	Practice     *practice.Cache
	Sources      *source.Cache
	Limits       Limits
	DataDir      string // whose disk is watched
	Custody      func() vault.Custody
	DatabaseLost func(error) // called when the database can no longer be read
	Changed      func()      // called when the reasons differ from before
	Now          func() time.Time
	Log          *slog.Logger
	Grace        time.Duration                                     // added to the time that a check gets
	Storage      func(context.Context) Storage                     // may be nil
	Mail         func(ctx context.Context, now time.Time) []Reason // may be nil

	checking sync.Mutex
	current  atomic.Pointer[Verdict]
	usual    atomic.Pointer[map[int32]*UsualWeek]

	certificate    atomic.Pointer[CertificateState]
	certificateDue atomic.Bool
}

// Current returns the last verdict, made stale if it is more than a few seconds old.
func (m *Monitor) Current() Verdict {
	last := m.current.Load()
	if last == nil {
		return Judge(Observations{Now: m.Now(), CannotRead: true}, m.Limits)
	}
	v := *last
	if m.Self != nil && m.Self.Clock.Uptime()-v.uptime > verdictLife {
		old := Reason{
			Code: Unproven, Since: v.At, Message: unprovenMessage,
			Remedy: "Callvault has stopped checking itself. Check the server's load, and restart Callvault if this lasts.",
		}
		v.Reasons = append([]Reason{old}, v.Reasons...)
	}
	return v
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
	limit := checkTimeout + m.Grace
	// A request that goes away must not look like a database that did.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer cancel()
	asked := m.current.Load()
	m.checking.Lock()
	defer m.checking.Unlock()
	last := m.current.Load()
	if deadline, _ := ctx.Deadline(); last != asked && time.Until(deadline) < limit/2 {
		return m.Current() // Checks are slow, and one has just finished.
	}

	certificateDue := m.certificateDue.Load()
	o := m.observeSelf()
	open, err := m.observe(ctx, &o)
	o.CannotRead = err != nil
	o.Unusable, _ = errors.AsType[*installation.Error](err)
	v := m.judge(o)
	for _, i := range open {
		if Code(i.Code) == Certificate && certificateDue && v.Machine.Certificate == nil {
			v.Reasons = append(v.Reasons, Reason{Code: Certificate, Since: i.StartedAt, Message: i.Message, Remedy: certificateRemedy})
		}
	}
	if m.Storage != nil {
		v.Reasons = append(v.Reasons, m.Storage(ctx).Reasons(v.At)...)
	}
	if !v.CannotRead {
		v.Reasons = append(v.Reasons, m.tokenReasons(ctx, v.At)...)
	}
	if m.Mail != nil && !v.CannotRead {
		v.Reasons = append(v.Reasons, m.Mail(ctx, v.At)...)
	}
	if !v.CannotRead {
		v.Reasons = append(v.Reasons, singleSignOnReasons(ctx, m.DB, v.At)...)
	}
	if last == nil {
		last = &Verdict{}
	}
	keepStarts(v.Reasons, last.Reasons, open)
	m.current.Store(&v)
	if v.CannotRead && !last.CannotRead {
		m.Log.Error("cannot read the database", "error", err)
		m.DatabaseLost(err)
	}
	if !slices.Equal(v.Reasons, last.Reasons) {
		m.Changed()
	}
	return v
}

// CheckMachine judges what can be seen without a database.
func (m *Monitor) CheckMachine() Verdict {
	o := m.observeSelf()
	o.CannotRead = true
	return m.judge(o)
}

// observeSelf goes by the time that it would be if the clock had not leapt.
func (m *Monitor) observeSelf() Observations {
	if m.Self == nil {
		return Observations{Now: m.Now(), Outside: true}
	}
	o := Observations{InstanceID: m.Self.ID, uptime: m.Self.Clock.Uptime()}
	o.Starting = o.uptime-m.Self.StartedAt < instance.Lapse
	now, state := m.Self.Leaps.Corrected(m.Now)
	o.Now, o.ClockLeap, o.leapHeld = now, state.Leap, state.Held
	return o
}

func (m *Monitor) judge(o Observations) Verdict {
	o.Custody, o.Machine.FreeBytes, o.Machine.Certificate = m.Custody(), disk.FreeBytes(m.DataDir), m.certificate.Load()
	if m.Self != nil {
		o.Proof = m.Self.Proof()
	}
	if o.CannotRead {
		o.Installation = ""
	}
	return Judge(o, m.Limits)
}

// keepStarts gives a reason that continues the start it had before, in this
// process or, through its open incident, in another.
func keepStarts(reasons, before []Reason, open []insightdb.Incident) {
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

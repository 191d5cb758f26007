package trust

import (
	"context"
	"fmt"
	"slices"
	"time"

	"callvault/internal/insight/insightdb"
	"callvault/internal/platform/duty"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

// Incident is one episode of a reason.
type Incident struct {
	ID        int64
	Code      Code
	SiteID    int32 // or AllSites
	SourceID  int32
	StartedAt time.Time
	EndedAt   time.Time // zero while it lasts
	Message   string
}

// RecentIncidents lists the open incidents and then the newest, without the first skip of them.
func RecentIncidents(ctx context.Context, q postgres.Querier, skip, limit int32) ([]Incident, error) {
	return incidentsOf(insightdb.New(q).IncidentsRecent(ctx, insightdb.IncidentsRecentParams{Skip: skip, MaxRows: limit}))
}

// IncidentsDuring lists those of which any part fell in a period.
func IncidentsDuring(ctx context.Context, q postgres.Querier, p practice.Period) ([]Incident, error) {
	return incidentsOf(insightdb.New(q).IncidentsDuring(ctx, insightdb.IncidentsDuringParams{FromAt: p.From, ToAt: p.To}))
}

func incidentsOf(rows []insightdb.Incident, err error) ([]Incident, error) {
	if err != nil {
		return nil, fmt.Errorf("read incidents: %w", err)
	}
	incidents := make([]Incident, len(rows))
	for i, row := range rows {
		incidents[i] = Incident{
			ID: row.ID, Code: Code(row.Code), SiteID: row.SiteID, SourceID: row.SourceID,
			StartedAt: row.StartedAt, EndedAt: postgres.OrZero(row.EndedAt), Message: row.Message,
		}
	}
	return incidents, nil
}

// ReadRecoveries counts the calls that only a provider's record told of, by id, for each incident in which calls could have been missed.
func ReadRecoveries(ctx context.Context, q postgres.Querier, incidents []Incident) (map[int64]int64, error) {
	var ids []int64
	for _, i := range incidents {
		// With these, every webhook still arrives and is held.
		if !slices.Contains([]Code{BacklogAge, BacklogDepth, DeadEvents, Steering, Reconcile, Mail, MailSecret, AlertRefused, SingleSignOn, SignOnSecret}, i.Code) {
			ids = append(ids, i.ID)
		}
	}
	rows, err := insightdb.New(q).IncidentRecoveries(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("count recovered calls: %w", err)
	}
	recoveries := make(map[int64]int64, len(rows))
	for _, row := range rows {
		recoveries[row.ID] = row.Calls
	}
	return recoveries, nil
}

const (
	recorderLease = 5 * time.Second
	// Longer than a hand-over between instances, so that one is not taken for downtime.
	gapLeast = 10 * time.Second
	// Verdicts come every second, so a longer pause between two is an outage if it cost a webhook.
	refusingGapLeast = 2 * time.Second
)

// Recorder writes verdicts down as incidents. One instance at a time does so.
type Recorder struct {
	DB      postgres.Querier
	Holder  duty.Holder
	Custody *CustodyLog // this instance's
}

// Record opens an incident for each new reason and ends those that have gone.
func (r Recorder) Record(ctx context.Context, v Verdict) error {
	// First, so that no outage is seen to have ended before it is accounted for.
	if err := r.Custody.Save(ctx, r.DB); err != nil {
		return err
	}
	ours, previous, err := r.Holder.Take(ctx, r.DB, "incidents", v.At, recorderLease)
	if err != nil || !ours {
		return err
	}
	if err := r.recordGap(ctx, practice.Period{From: previous, To: v.At}); err != nil {
		return err
	}

	open, err := insightdb.New(r.DB).IncidentsOpen(ctx)
	if err != nil {
		return fmt.Errorf("read open incidents: %w", err)
	}
	unrecorded := map[subject]Reason{}
	for _, reason := range v.Reasons {
		unrecorded[reason.subject()] = reason
	}
	for _, incident := range open {
		about := subject{Code(incident.Code), incident.SiteID, incident.SourceID}
		if _, lasts := unrecorded[about]; lasts {
			delete(unrecorded, about)
		} else if err := insightdb.New(r.DB).IncidentEnd(ctx, insightdb.IncidentEndParams{ID: incident.ID, Now: v.At}); err != nil {
			return fmt.Errorf("end an incident: %w", err)
		}
	}
	for _, reason := range unrecorded {
		if err := AddIncident(ctx, r.DB, reason, nil); err != nil {
			return err
		}
	}
	return nil
}

// recordGap accounts for a time in which no instance wrote to the database. For
// as much of it as this instance was running, it was the database that was away.
func (r Recorder) recordGap(ctx context.Context, gap practice.Period) error {
	if length(gap) <= refusingGapLeast {
		return nil
	}
	ran, refused := r.Custody.ranDuring(gap)
	var running time.Duration
	for _, p := range ran {
		running += length(p)
	}
	// A process takes a few seconds to start and to stop, which is no outage of the database.
	if running <= gapLeast && !refused {
		ran = nil
	}
	outageFrom := gap.From
	for _, down := range (practice.Periods{gap}).Minus(ran...) {
		if length(down) <= gapLeast {
			continue
		}
		if err := AddIncident(ctx, r.DB, Reason{Code: Downtime, Since: down.From, Message: "Callvault was not running."}, &down.To); err != nil {
			return err
		}
		if down.From.Equal(outageFrom) {
			outageFrom = down.To
		}
	}
	if len(ran) == 0 {
		return nil
	}
	// Left open for Record to end, so that an outage and the draining of its spool are one incident.
	return AddIncident(ctx, r.DB, Reason{Code: Database, Since: outageFrom, Message: "Callvault could not use its database."}, nil)
}

func length(p practice.Period) time.Duration { return p.To.Sub(p.From) }

// AddIncident records a reason as an incident, which stays open if endedAt is nil.
func AddIncident(ctx context.Context, q postgres.Querier, reason Reason, endedAt *time.Time) error {
	err := insightdb.New(q).IncidentAdd(ctx, insightdb.IncidentAddParams{
		Code: string(reason.Code), SiteID: reason.SiteID, SourceID: reason.SourceID,
		StartedAt: reason.Since, EndedAt: endedAt, Message: reason.Message,
	})
	if err != nil {
		return fmt.Errorf("record an incident: %w", err)
	}
	return nil
}

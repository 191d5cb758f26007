package alert

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/outbound/outbounddb"
)

// downtimeLeast keeps a restart for an upgrade from being told.
const downtimeLeast = 2 * time.Minute

// splitVerdict splits a verdict into this instance's own troubles and those that any instance would see.
func (n *Notifier) splitVerdict(v trust.Verdict) (own, shared observation) {
	now, directory := n.Now(), n.Directory()
	own = observation{now: now, partial: v.CannotRead, closed: func(id int32) bool { return !directory.Site(id).OpenAt(now) }}
	shared = own
	for _, r := range v.WithoutProvisional().Reasons {
		e := Episode{
			Code: r.Code, SiteID: r.SiteID, SourceID: r.SourceID, Site: n.siteName(r.SiteID), Source: r.Source,
			Message: withoutNumbers(r.Message, 500), Remedy: withoutNumbers(r.Remedy, 500), Since: r.Since, NewsAt: r.NewsAt,
		}
		if r.Code == trust.DeadEvents {
			e.NewsAt = v.Backlog.ParkedAt
		}
		if e.anyoneCanCause() {
			// A stranger chooses how a delivery fails, and must have no say in what IT reads.
			e.Message = "Deliveries to source " + r.Source + " are being rejected, or cannot be read."
			e.Remedy = "The status page says why. Anyone can cause a rejection, so you are told of them at most once a day."
		}
		if r.SourceID == 0 && r.Instance == "" && (r.Code == trust.Database || r.Code == trust.Unproven || r.Code == trust.Disk || r.Code == trust.Clock) {
			e.Standby = r.Code.Banner() && n.own.standby()
			own.reasons = append(own.reasons, e)
		} else {
			shared.reasons = append(shared.reasons, e)
		}
	}
	return own, shared
}

func (n *Notifier) siteName(id int32) string {
	if id == trust.AllSites {
		return ""
	}
	return withoutNumbers(n.Directory().Site(id).Name, 60)
}

// tellDowntime reports times when no instance ran. They are known only once they are over, so each has one notice.
func (n *Notifier) tellDowntime(ctx context.Context, l *ledger, to []Destination) error {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	rows, err := outbounddb.New(n.DB).AlertDowntimes(ctx, outbounddb.AlertDowntimesParams{AfterID: l.DowntimeID, Since: l.Began})
	if err != nil {
		return fmt.Errorf("read downtime: %w", err)
	}
	if len(rows) == 0 {
		return nil
	}
	// An outage with restarts is recorded in parts, so the last may still be to come.
	if l.DowntimeSeenAt.IsZero() {
		l.DowntimeSeenAt = n.Now()
	}
	if n.Now().Sub(l.DowntimeSeenAt) < holdUrgent {
		return nil
	}
	var episodes []Episode
	for _, row := range rows {
		if row.EndedAt.Sub(row.StartedAt) >= downtimeLeast {
			episodes = append(episodes, Episode{Code: trust.Downtime, Site: n.siteName(row.SiteID), Message: row.Message, Since: row.StartedAt, GoneAt: row.EndedAt})
		}
	}
	if len(episodes) > 0 {
		l.post(n.writer().notice(Ended, episodes), to)
	}
	l.DowntimeID, l.DowntimeSeenAt = rows[len(rows)-1].ID, time.Time{}
	return nil
}

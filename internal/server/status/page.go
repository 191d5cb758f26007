package status

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/reconcile"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/platform/backup/nightly"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/format"
	"callvault/internal/vault"
	"callvault/web/templates"
	pages "callvault/web/templates/status"
)

const (
	trafficWindow = 24 * time.Hour
	deadShown     = 20
)

var reasonWords = map[trust.Code]string{
	trust.Silence:          "Silence",
	trust.BacklogAge:       "Backlog age",
	trust.BacklogDepth:     "Backlog depth",
	trust.Unreadable:       "Unreadable events",
	trust.Database:         "Database",
	trust.FeedGap:          "Missing calls",
	trust.Subscription:     "Subscription",
	trust.NoFeed:           "No feed",
	trust.Relay:            "Relay",
	trust.Unproven:         "Not proven",
	trust.Reconcile:        "Failing sweeps",
	trust.DeadEvents:       "Dead events",
	trust.Rejected:         "Rejected deliveries",
	trust.Steering:         "Steering a live call",
	trust.Disk:             "Disk",
	trust.SlowReplies:      "Slow replies",
	trust.Clock:            "Clock",
	trust.Backup:           "Backup",
	trust.Damage:           "Damaged database",
	trust.PostgresPrograms: "PostgreSQL removed",
	trust.Certificate:      "Certificate",
	trust.SingleSignOn:     "Single sign-on",
	trust.SignOnSecret:     "Sign-on secret",
	trust.Mail:             "E-mail failing",
	trust.MailSecret:       "E-mail secret",
	trust.AlertRefused:     "Alert refused",
	trust.TokenExpiry:      "Token expiry",
	trust.Downtime:         "Downtime",
}

// wording puts the status into words, by the clock of the practice's first site.
type wording struct {
	directory   *practice.Directory
	now         time.Time
	publicURL   string
	sourceNames map[int32]string
}

func (h *Handlers) page(w http.ResponseWriter, r *http.Request, v auth.Viewer) error {
	q, err := readQuery(r.URL.Query())
	if err != nil {
		return err
	}
	verdict := h.Trust.Check(r.Context())
	directory := h.Practice.Current()
	words := wording{directory, h.Now().In(server.HomeSite(directory, directory.Sites()).Zone), h.PublicURL.String(), map[int32]string{}}
	for _, src := range h.Sources.Current() {
		words.sourceNames[src.ID] = src.Name
	}

	view := pages.View{
		Frame:  h.PageFrame(v, templates.SectionStatus, "Status"),
		Lede:   words.now.Format("As of 15:04:05 MST on Monday 2 January"),
		Window: "last 24 hours", RefreshURL: q.url(""), Machine: words.machine(verdict), Instances: h.instanceViews(verdict),
	}
	view.Verdict, view.Advice = verdictWords(verdict, len(directory.Sites()) > 0 && len(h.Sources.Current()) > 0)
	for _, reason := range verdict.Reasons {
		view.Reasons = append(view.Reasons, words.reason(reason))
	}
	// The verdict is most needed just when the rest cannot be read.
	if view.Unread = verdict.CannotRead; !view.Unread {
		err := h.readStatus(r.Context(), &view, verdict.Backlog, q, words)
		if view.Unread = server.IsOutage(err); err != nil && !view.Unread {
			return err
		}
	}
	if view.Backups.SheetWanted() && view.Verdict.Tone == templates.Good {
		view.Verdict = templates.Badge{Text: "Live, with one thing left to do", Tone: templates.Warn}
	}
	spool := verdict.Custody.Spool
	view.Vault = append(view.Vault, templates.Figure{
		Label: "In the spool", Value: templates.Count(spool.Events),
		Note: fmt.Sprintf("%.0f of %d MiB used", math.Ceil(float64(spool.Bytes)/(1<<20)), spool.Limit>>20),
	})
	return server.Render(w, r, http.StatusOK, pages.Status(view))
}

func (h *Handlers) readStatus(ctx context.Context, view *pages.View, backlog vault.Backlog, q query, words wording) error {
	events, err := vault.Count(ctx, h.DB)
	if err != nil {
		return err
	}
	limits := h.Trust.Limits
	view.Vault = []templates.Figure{
		{Label: "Backlog depth", Value: templates.Count(backlog.Depth), Note: "Events waiting; noted above " + templates.Count(limits.BacklogDepth)},
		{Label: "Backlog age", Value: templates.Span(backlog.OldestAge(words.now)), Note: "Oldest wait; stale above " + templates.Span(limits.BacklogAfter)},
		{Label: "Dead events", Value: templates.Count(backlog.Dead), Note: "Parked after five attempts, or as too large"},
		{Label: "Events held", Value: templates.Count(events), Note: "Byte for byte, as received"},
	}

	if view.Backups, err = h.readBackups(ctx, words.now); err != nil {
		return err
	}

	traffic, err := vault.ReadTraffic(ctx, h.DB, words.now.Add(-trafficWindow))
	if err != nil {
		return err
	}
	statuses, err := reconcile.ReadStatus(ctx, h.DB, words.now)
	if err != nil {
		return err
	}
	for _, src := range h.Sources.Current() {
		view.Sources = append(view.Sources, words.source(src, traffic[src.ID], statuses[src.ID].Subscription != nil))
		view.Standings = append(view.Standings, words.standing(src, statuses[src.ID]))
	}

	if view.Sweeps, err = h.readSweeps(ctx, words); err != nil {
		return err
	}

	dead, _, err := vault.List(ctx, h.DB, vault.Listing{State: vault.Dead, Limit: deadShown})
	if err != nil {
		return err
	}
	view.DeadMore = backlog.Dead - int64(len(dead))
	for _, e := range dead {
		view.Dead = append(view.Dead, pages.DeadEventView{
			ID: e.ID, Source: e.Source, Received: words.moment(e.ReceivedAt), Attempts: strconv.Itoa(int(e.Attempts)), Error: e.LastError,
		})
	}

	if view.History, err = h.readVaultHistory(ctx, q, words); err != nil {
		return err
	}
	if view.Rejections, err = h.readRejections(ctx, words); err != nil {
		return err
	}
	view.Incidents, err = h.readIncidents(ctx, q, words)
	return err
}

// readBackups returns nil for a server that takes none.
func (h *Handlers) readBackups(ctx context.Context, now time.Time) (*templates.BackupStanding, error) {
	if h.Backups == nil {
		return nil, nil
	}
	status, err := nightly.ReadStatus(ctx, h.DB)
	if err != nil {
		return nil, err
	}
	standing, err := h.BackupStanding(ctx, status, h.Backups.Keyring, now)
	return &standing, err
}

func verdictWords(v trust.Verdict, setUp bool) (headline templates.Badge, advice string) {
	switch {
	case v.AnyStale():
		return templates.Badge{Text: "Stale: some figures are not current", Tone: templates.Bad},
			"The boards concerned show a warning, which clears by itself once the cause is gone."
	case slices.ContainsFunc(v.Reasons, func(r trust.Reason) bool { return r.Code == trust.Steering }):
		return templates.Badge{Text: "Live, but callers are being cut off", Tone: templates.Bad},
			"Staff see no warning on their boards. Put this right now."
	case len(v.Reasons) > 0:
		return templates.Badge{Text: "Live, with something to look at", Tone: templates.Warn},
			"Staff see no warning on their boards. What follows needs an administrator."
	case !setUp:
		return templates.Badge{Text: "Not set up yet", Tone: templates.Warn},
			"Callvault needs at least one site and one source. Add them under Settings."
	default:
		return templates.Badge{Text: "Live: nothing needs attention", Tone: templates.Good},
			"A self-test has just got through, every server has stored all that it took, and no open site has gone silent."
	}
}

func reasonBadge(code trust.Code, siteID int32) templates.Badge {
	badge := templates.Badge{Text: cmp.Or(reasonWords[code], string(code)), Tone: templates.Warn}
	if code.BannerAt(siteID) {
		badge.Tone = templates.Bad
	}
	return badge
}

func (w wording) moment(t time.Time) string {
	t = t.In(w.now.Location())
	return format.Day(t, w.now) + " " + t.Format(time.TimeOnly)
}

func (w wording) minute(t time.Time) string {
	t = t.In(w.now.Location())
	return format.Day(t, w.now) + " " + t.Format("15:04")
}

func (w wording) where(siteID int32, sourceName string) string {
	switch {
	case siteID != trust.AllSites:
		return w.directory.Site(siteID).Name
	case sourceName != "":
		return "Source " + sourceName
	default:
		return "All sites"
	}
}

func (w wording) reason(r trust.Reason) pages.ReasonView {
	view := pages.ReasonView{
		Badge: reasonBadge(r.Code, r.SiteID), Message: r.Message, Remedy: r.Remedy,
		Detail: fmt.Sprintf("%s · since %s (%s) · %s", w.where(r.SiteID, r.Source), w.moment(r.Since), templates.Span(w.now.Sub(r.Since)), r.Code),
	}
	switch {
	case r.Instance != "":
		view.LinkURL, view.LinkText = "#instances", "Show the instances"
	case r.Code == trust.SingleSignOn, r.Code == trust.SignOnSecret:
		view.LinkURL, view.LinkText = string(templates.TabSSO), "Open single sign-on"
	case r.Code == trust.TokenExpiry:
		view.LinkURL, view.LinkText = string(templates.TabTokens), "Open the links and tokens"
	case r.Code == trust.Backup:
		view.LinkURL, view.LinkText = string(templates.TabBackups), "Open the backups"
	case r.Code == trust.DeadEvents || r.Code == trust.Unreadable:
		view.LinkURL, view.LinkText = "/vault?state=dead", "Show dead events"
	case r.Code == trust.Silence, r.Code == trust.NoFeed && r.Source == "":
		view.LinkURL, view.LinkText = string(templates.TabSources), "Open the sources"
	case r.Source != "" && r.Code != trust.Clock && r.Code != trust.SlowReplies:
		view.LinkURL, view.LinkText = templates.SourcePath(r.Source), "Open source "+r.Source
	}
	return view
}

func (w wording) source(src source.Source, t vault.Traffic, subscribed bool) pages.SourceView {
	info := src.Provider.Info()
	v := pages.SourceView{
		Name: src.Name, Provider: info.Title, LastEvent: "None yet",
		Accepted: templates.Count(t.Accepted), Repeated: templates.Count(t.Repeated), Rejected: templates.Count(t.Rejected),
		P50: spellLatency(t.P50), P99: spellLatency(t.P99), Limit: spellLatency(info.ReplyLimit),
	}
	if info.ReplyLimit > 0 {
		v.LimitUsed = float64(t.P99) / float64(info.ReplyLimit)
	}
	switch {
	case !t.LastEventAt.IsZero():
		v.LastEvent = templates.Span(w.now.Sub(t.LastEventAt)) + " ago"
	case src.HasWebhooks() && !subscribed:
		v.Notes = append(v.Notes, "Give "+info.Title+" this address for its events: "+src.HookURL(w.publicURL)+info.HookSuffix)
	}
	if t.Refused > 0 {
		v.Notes = append(v.Notes, "Deliveries answered 503 because they could not be stored: "+templates.Count(t.Refused)+".")
	}
	return v
}

// spellLatency writes nothing for zero, which means that nothing was measured.
func spellLatency(d time.Duration) string {
	ms := float64(d) / float64(time.Millisecond)
	switch {
	case d <= 0:
		return ""
	case ms < 10:
		return fmt.Sprintf("%.1f ms", ms)
	case ms < 1000:
		return fmt.Sprintf("%.0f ms", ms)
	default:
		return fmt.Sprintf("%.3g s", d.Seconds())
	}
}

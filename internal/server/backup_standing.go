package server

import (
	"context"
	"fmt"
	"time"

	"callvault/internal/platform/backup/nightly"
	"callvault/internal/platform/disk"
	"callvault/internal/platform/secret"
	"callvault/internal/server/format"
	"callvault/web/templates"
)

// BackupStanding words how the backups stand, for the status page and their own. now is in the practice's zone.
func (s *Server) BackupStanding(ctx context.Context, status nightly.Status, keyring secret.Keyring, now time.Time) (templates.BackupStanding, error) {
	when := func(t time.Time) string {
		t = t.In(now.Location())
		return format.Day(t, now) + ", " + t.Format("15:04")
	}
	view := templates.BackupStanding{Off: status.Off(), SharesDisk: status.Good.SharesDisk, Last: templates.Figure{Label: "Last good backup", Value: "None yet"}}
	if !status.Good.TakenAt.IsZero() {
		view.Last.Value, view.Last.Note = when(status.Good.TakenAt), disk.Size(status.Good.Bytes)+", encrypted and read back"
		view.Where = status.Good.Path + " on " + status.Good.Host
	}
	view.Schedule = templates.Figure{Label: "Every night", Value: fmt.Sprintf("%02d:00", nightly.Hour), Note: fmt.Sprintf("Kept for %d days", status.KeepDays)}
	if status.KeepDays == 1 {
		view.Schedule.Note = "Kept for one day"
	}
	if status.Failing() {
		view.Failure = status.Failure
	}
	switch {
	case status.Off():
		view.Badge = templates.Badge{Text: "Turned off", Tone: templates.Warn}
		view.Schedule.Value, view.Schedule.Note = "Off", "Callvault takes no backups"
	case !status.AskedAt.IsZero() || !status.RunningSince.IsZero():
		view.Badge = templates.Badge{Text: "Under way"}
	case status.Failing():
		view.Badge = templates.Badge{Text: "Failed", Tone: templates.Bad}
	case status.Missed(now):
		view.Badge = templates.Badge{Text: "Missed", Tone: templates.Bad}
	case status.Good.TakenAt.IsZero():
		view.Badge, view.Last.Note = templates.Badge{Text: "Waiting"}, "The first follows within minutes of the first site"
	default:
		view.Badge = templates.Badge{Text: "Up to date", Tone: templates.Good}
	}

	confirmed, err := nightly.ReadConfirmation(ctx, s.DB, keyring)
	view.SheetKept, view.Sheet = confirmed.Current, templates.Figure{Label: "Recovery sheet", Value: "Not saved", Note: "Nobody has confirmed a copy"}
	if confirmed.Current {
		view.Sheet.Value, view.Sheet.Note = "Saved", confirmed.By+", "+confirmed.At.In(now.Location()).Format("2 Jan 2006")
	} else if !confirmed.At.IsZero() {
		view.Sheet.Value, view.Sheet.Note = "Out of date", "The key or the identity has changed"
	}
	return view, err
}

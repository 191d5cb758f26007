// Package digest e-mails a report's one-page summary, each week or month, to the managers who ask for it.
package digest

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"callvault/internal/access/auth"
	"callvault/internal/insight/report"
	"callvault/internal/insight/summary"
	"callvault/internal/outbound/mail"
	"callvault/internal/outbound/outbounddb"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/refusal"
	"callvault/internal/practice"
)

// Mailer keeps people's schedules, and sends their summaries.
type Mailer struct {
	// DB's commits must be durable, or a crash could forget that an e-mail was sent.
	DB        postgres.Beginner
	Summaries summary.Reader
	Users     func(context.Context) ([]auth.Account, error)
	Directory func(context.Context) (*practice.Directory, error)
	HasMail   func(context.Context) (bool, error)
	Send      func(context.Context, mail.Message) error
	PublicURL string
	Now       func() time.Time
	Log       *slog.Logger
}

// Reader is a person, with the sites that they may see now.
type Reader struct {
	auth.Account
	Sites []practice.Site

	directory *practice.Directory
}

// NewReader finds a person's sites.
func NewReader(user auth.Account, directory *practice.Directory) Reader {
	return Reader{Account: user, Sites: directory.InScope(user.Scope), directory: directory}
}

// Eligible reports whether the person may read reports, and has a site to read about.
func (r Reader) Eligible() bool {
	return r.Role.AtLeast(auth.Manager) && len(r.Sites) > 0 && len(r.directory.AllSites()) > 0
}

var errNotEligible = refusal.Invalid("there is no summary until you have a site")

// Home is the site on whose clock the schedule runs: the first that is still open.
func (r Reader) Home() practice.Site {
	if len(r.Sites) == 0 {
		return r.directory.Unassigned()
	}
	return r.Sites[max(0, slices.IndexFunc(r.Sites, func(s practice.Site) bool { return !s.Closed() && s.Slug != "" }))]
}

// Zone is Home's.
func (r Reader) Zone() *time.Location { return r.Home().Zone }

// endOf is when the last of the sites reaches the end of these days.
func (r Reader) endOf(d report.Dates) time.Time {
	end := d.To.AddDays(1).Start(r.Zone())
	for _, site := range r.Sites {
		if at := d.To.AddDays(1).Start(site.Zone); at.After(end) {
			end = at
		}
	}
	return end
}

// readers has only those who may be sent a summary at this moment, by id.
func (m *Mailer) readers(ctx context.Context) (map[int32]Reader, error) {
	users, err := m.Users(ctx)
	if err != nil {
		return nil, err
	}
	directory, err := m.Directory(ctx)
	if err != nil {
		return nil, err
	}
	all := map[int32]Reader{}
	for _, user := range users {
		if r := NewReader(user, directory); r.Eligible() && !r.TurnedDown() {
			all[user.ID] = r
		}
	}
	return all, nil
}

// schedules has everyone's, by user id.
func (m *Mailer) schedules(ctx context.Context) (map[int32][]Schedule, error) {
	rows, err := outbounddb.New(m.DB).DigestList(ctx)
	if err != nil {
		return nil, fmt.Errorf("read who wants a summary by e-mail: %w", err)
	}
	all := map[int32][]Schedule{}
	for _, row := range rows {
		all[row.UserID] = append(all[row.UserID], Schedule{Period(row.Period), int(row.Day), int(row.Hour), row.Since})
	}
	return all, nil
}

// Choose replaces a person's schedules. None turns the e-mail off.
func (m *Mailer) Choose(ctx context.Context, userID int32, chosen []Schedule) error {
	for _, s := range chosen {
		if err := s.check(); err != nil {
			return err
		}
	}
	return pgx.BeginFunc(ctx, m.DB, func(tx pgx.Tx) (err error) {
		q := outbounddb.New(tx)
		for _, p := range Periods {
			if i := slices.IndexFunc(chosen, func(s Schedule) bool { return s.Period == p }); i < 0 {
				err = q.DigestDelete(ctx, outbounddb.DigestDeleteParams{UserID: userID, Period: string(p)})
			} else {
				err = q.DigestPut(ctx, outbounddb.DigestPutParams{
					UserID: userID, Period: string(p), Day: int32(chosen[i].Day), Hour: int32(chosen[i].Hour), Since: m.Now(),
				})
			}
			if err != nil {
				return fmt.Errorf("save the choice of a summary by e-mail: %w", err)
			}
		}
		return nil
	})
}

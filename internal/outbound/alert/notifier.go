package alert

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/time/rate"

	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/outbound/mail"
	"callvault/internal/platform/duty"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
)

const senderLease = 30 * time.Second

// Deps is what a Notifier needs.
type Deps struct {
	DB        postgres.Querier
	Pool      *pgxpool.Pool   // for changes of the settings
	Sources   source.Registry // the settings are sealed with the sources' key
	Verdict   func() trust.Verdict
	Directory func() *practice.Directory
	// Attempted is told of every attempt to deliver.
	Attempted func(channel Channel, worked bool)
	PublicURL string
	Now       func() time.Time
	Log       *slog.Logger
	Mail      *mail.Sender
}

// Notifier turns verdicts into notices, and delivers them.
type Notifier struct {
	Deps

	own      *ownLedger
	hostname string
	tests    *rate.Limiter

	ticking sync.Mutex

	refreshing sync.Mutex
	copied     []byte

	mu     sync.Mutex
	sealed []byte
	beaten Beat
	// paused has each webhook's request to be left alone, by address, which holds for every notice and test.
	paused map[string]time.Time
	// unsettled are attempts that their ledger has not taken in yet, as when the database went in mid-send.
	unsettled map[ledgerStore][]Delivery
}

// New returns a notifier that knows what the data folder knows.
func New(deps Deps) *Notifier {
	n := &Notifier{
		Deps: deps, own: openOwn(filepath.Join(deps.Sources.Keyring.DataDir, "alerts.json")),
		tests: rate.NewLimiter(rate.Every(testEvery), testBurst), paused: map[string]time.Time{}, unsettled: map[ledgerStore][]Delivery{},
	}
	n.hostname, _ = os.Hostname() // Without it, a notice just names no server.
	n.loadCopy()
	return n
}

func (n *Notifier) holder() duty.Holder { return duty.Holder(n.own.current().Instance) }

// Leave lets another instance take over at once.
func (n *Notifier) Leave(ctx context.Context) error {
	n.ticking.Lock()
	defer n.ticking.Unlock()
	if !n.configured() || n.Verdict().CannotRead {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	return n.holder().Leave(ctx, n.DB)
}

// Tick looks at the verdict, and sends what is due.
func (n *Notifier) Tick(ctx context.Context) error {
	n.ticking.Lock()
	defer n.ticking.Unlock()
	v := n.Verdict()
	var errs []error
	if !v.CannotRead {
		errs = append(errs, n.refresh(ctx))
	}
	s, err := n.Settings()
	if err != nil || !n.configured() {
		return errors.Join(append(errs, err)...)
	}
	sender := false
	if !v.CannotRead {
		sender, err = n.claimSending(ctx)
		errs = append(errs, err)
	}

	own, shared := n.splitVerdict(v)
	words := n.writer()
	words.instance = n.hostname
	errs = append(errs, n.decideAndSend(ctx, n.own, s, func(l *ledger) error {
		l.tell(own, words, s.Destinations())
		return nil
	}), n.own.save())
	if sender {
		errs = append(errs, n.decideAndSend(ctx, sharedLedger{n.DB, sharedName}, s, func(l *ledger) error {
			l.tell(shared, n.writer(), s.Destinations())
			if words := n.writer(); settled(v) && l.takeMonthly(words.now) {
				l.post(words.monthly(v), s.Destinations())
			}
			return n.tellDowntime(ctx, l, s.Destinations())
		}))
	}
	if !v.CannotRead {
		errs = append(errs, n.own.publish(ctx, n.DB, n.Now()))
	}
	return errors.Join(errs...)
}

// claimSending asks to be the one instance that sends, and remembers the answer for an outage.
func (n *Notifier) claimSending(ctx context.Context) (sender bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	sender, _, err = n.holder().Take(ctx, n.DB, "alerts", n.Now(), senderLease)
	if err == nil {
		n.own.setStandby(!sender)
	}
	return sender, err
}

func (l *ledger) tell(s observation, words writer, to []Destination) {
	if len(to) == 0 {
		l.Episodes = nil // Whoever listens next must hear of what is open then.
		return
	}
	l.observe(s)
	if episodes := l.ending(s.now); len(episodes) > 0 {
		l.post(words.notice(Ended, episodes), to)
	}
	if episodes := l.opening(s.now); len(episodes) > 0 {
		l.post(words.notice(Opened, episodes), to)
	}
}

// writer gives times by the clock of the practice's first site, as the status page does, unless they are about another.
func (n *Notifier) writer() writer {
	zone, sites := time.UTC, n.Directory().Sites()
	if len(sites) > 0 {
		zone = sites[0].Zone
	}
	return writer{now: n.Now().In(zone), sites: sites, publicURL: n.PublicURL}
}

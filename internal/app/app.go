package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/access/removal"
	"callvault/internal/access/sso"
	"callvault/internal/ingest/reconcile"
	"callvault/internal/ingest/source"
	"callvault/internal/insight/trust"
	"callvault/internal/outbound/alert"
	"callvault/internal/outbound/digest"
	"callvault/internal/platform/backup/nightly"
	"callvault/internal/platform/clock"
	"callvault/internal/platform/duty"
	"callvault/internal/platform/https"
	"callvault/internal/platform/live"
	"callvault/internal/platform/postgres"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

const (
	// firstTryLimit is how long a start waits for the database, so that a healthy start is whole.
	firstTryLimit = 5 * time.Second
	// firstProofWait bounds how long a start waits to be live. One that takes longer is stale until it is.
	firstProofWait = 5 * time.Second
	// drainLimit is how long requests under way get to finish at shutdown.
	drainLimit = 15 * time.Second
)

// heapBallast is never touched, so it takes no memory. Without it the heap is about 5 MB, and a
// burst of webhooks collects garbage five times as often: 200 µs of CPU an event, against 165 µs.
var heapBallast = make([]byte, 32<<20)

// App is a running Callvault.
type App struct {
	*Data
	Address     string // where it listens, as a URL
	Pages       *server.Server
	SSO         *sso.Service
	Alerts      *alert.Notifier
	Digests     *digest.Mailer
	Trust       *trust.Monitor
	Reconciling *reconcile.Reconciler
	Backups     *nightly.Runner // nil unless Config.NightlyBackups

	ingest, work, pages, watch, direct *pgxpool.Pool

	http      *http.Server
	hub       *live.Hub
	committer *vault.Committer
	served    chan error
	holder    duty.Holder
	meter     vault.Meter
	sites     practice.Cache
	sources   source.Cache

	custodyLog *trust.CustodyLog
	selfTest   *vault.SelfTest
	reporter   *instance.Reporter
	clock      *clock.LeapDetector

	certificates  https.Certificates // nil without HTTPS
	removalSyncer *removal.Syncer
	backupWatch   nightly.Watch
	programsErr   atomic.Pointer[error] // why the private database's programs cannot be used

	running, usingSocket jobRunner
	firstTry             chan struct{} // closed once stayConnected has made an attempt
}

// Start opens the database and serves until Close. ctx bounds only the start.
func Start(ctx context.Context, c Config) (*App, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Listen)
	if err != nil {
		return nil, fmt.Errorf("cannot listen; choose another address with CALLVAULT_LISTEN: %w", err)
	}
	a := &App{Address: "http://" + listener.Addr().String(), holder: duty.NewHolder(), served: make(chan error, 1), firstTry: make(chan struct{})}
	if _, port, _ := net.SplitHostPort(c.Listen); port == "0" {
		c.Listen = listener.Addr().String()
	}
	if a.Data, err = prepare(c); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	a.servingSince = time.Now()
	if c.HTTPS.On() {
		if a.certificates, err = https.NewCertificates(c.HTTPS, a.Public.Hostname(), c.DataDir, c.Log); err != nil {
			return nil, errors.Join(err, listener.Close(), a.Data.Close())
		}
	}
	// With a copy of its sources it can take custody whatever the database does.
	a.sources.Registry = a.Sources
	a.sources.LoadCopy()
	if folder, _ := a.readFolder(); !folder.used() {
		err = a.connect(ctx)
	}
	if err := errors.Join(err, a.openPools()); err != nil {
		return nil, errors.Join(err, listener.Close(), a.Data.Close())
	}

	jobs := a.jobs(a.wire())
	connections, _ := https.ShareFiles(c.OpenFiles)
	a.http = &http.Server{
		ConnState:         https.NewConnections(connections).Track,
		Handler:           c.Proxies.Unwrap(a.Pages),
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      40 * time.Second,
		IdleTimeout:       90 * time.Second,
		MaxHeaderBytes:    32 << 10,
		ErrorLog:          slog.NewLogLogger(c.Log.Handler(), slog.LevelDebug),
	}
	if c.HTTPS.On() {
		a.Address, listener = "https://"+listener.Addr().String(), a.certificates.Listen(listener)
	}
	a.serve(ctx, listener, jobs)
	return a, nil
}

// serve starts the jobs stage by stage, and serves the socket.
func (a *App) serve(ctx context.Context, listener net.Listener, jobs map[stage][]job) {
	log := a.config.Log
	a.running.start(log, jobs[beforeVerdict]...)
	if a.connected() {
		a.Trust.Check(ctx)
	}
	a.custodyLog = a.newCustodyLog()
	a.running.start(log, jobs[afterVerdict]...)

	go func() { a.served <- a.http.Serve(listener) }()
	a.running.start(log, jobs[afterListening]...)
	select {
	case <-a.firstTry:
	case <-time.After(firstTryLimit + a.config.Grace):
	case <-ctx.Done():
	}
	a.running.start(log, jobs[afterConnecting]...)

	if a.connected() {
		ctx, cancel := context.WithTimeout(ctx, firstProofWait+a.config.Grace)
		defer cancel()
		a.Prove(ctx)
	}
	a.usingSocket.start(log, jobs[afterProof]...)
}

func (a *App) openPools() error {
	var errs [5]error
	a.ingest, errs[0] = a.openPool(postgres.PoolConfig{Name: "ingest", Size: 4, StatementTimeout: 5*time.Second + a.config.Grace, KeepPlans: true})
	a.work, errs[1] = a.openPool(postgres.PoolConfig{Name: "workers", Size: int32(a.config.Workers) + 1, StatementTimeout: vault.Lease, Derived: true, KeepPlans: true})
	a.pages, errs[2] = a.openPool(postgres.PoolConfig{Name: "pages", Size: 4, StatementTimeout: 30 * time.Second})
	// The board and the banner must stay current behind any number of slow reports.
	a.watch, errs[3] = a.openPool(postgres.PoolConfig{Name: "watch", Size: 5, StatementTimeout: 10 * time.Second, Derived: true})
	a.direct, errs[4] = a.openDirectPool(postgres.PoolConfig{Name: "listener", Size: 1})
	return errors.Join(errs[:]...)
}

func (a *App) pools() []*pgxpool.Pool {
	return []*pgxpool.Pool{a.ingest, a.work, a.pages, a.watch, a.direct, a.Pool}
}

// Failed delivers an error if the server stops by itself.
func (a *App) Failed() <-chan error { return a.served }

// Close stops taking requests, answers those under way, lets workers finish
// what they hold, and closes the database.
func (a *App) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), drainLimit)
	defer cancel()
	a.custodyLog.EndRun()
	a.usingSocket.stop()
	if a.http.Shutdown(ctx) != nil {
		_ = a.http.Close() // Whoever is still connected was never answered, so nothing is owed.
	}
	a.hub.Close()
	a.running.stop()
	a.saveLastState()
	runtime.KeepAlive(heapBallast)
	// Against a frozen server each can take many seconds.
	var closing sync.WaitGroup
	for _, pool := range a.pools() {
		closing.Go(pool.Close)
	}
	closing.Wait()
	return a.Data.Close()
}

// saveLastState runs once the jobs have stopped.
func (a *App) saveLastState() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second+a.config.Grace)
	defer cancel()
	q := a.watch
	if err := errors.Join(a.meter.Flush(ctx, q), a.custodyLog.Save(ctx, q), a.holder.Leave(ctx, q), a.reporter.Leave(ctx, a.ownReport())); err != nil {
		a.config.Log.Warn("could not tidy up before stopping", "error", err)
	}
}

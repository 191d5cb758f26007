package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"callvault/internal/access/auth"
	"callvault/internal/ingest/reconcile"
	"callvault/internal/ingest/source"
	"callvault/internal/ingest/worker"
	"callvault/internal/insight/report"
	"callvault/internal/insight/trust"
	"callvault/internal/outbound/alert"
	"callvault/internal/platform/clock"
	"callvault/internal/platform/duty"
	"callvault/internal/platform/https"
	"callvault/internal/platform/live"
	"callvault/internal/platform/postgres"
	"callvault/internal/platform/wake"
	"callvault/internal/practice"
	"callvault/internal/server"
	"callvault/internal/server/board"
	"callvault/internal/vault"
	"callvault/internal/vault/instance"
)

// drainLimit is how long requests under way get to finish at shutdown.
const drainLimit = 15 * time.Second

// heapFloor is never touched, so it takes no memory. Without it the heap is so
// small that a burst of webhooks spends a sixth of its time collecting garbage.
var heapFloor = make([]byte, 32<<20)

// App is a running Callvault.
type App struct {
	*Data
	Address     string // where it listens, as a URL
	Pages       *server.Server
	Alerts      *alert.Notifier
	Trust       *trust.Monitor
	Reconciling *reconcile.Reconciler

	ingest, work, pages, watch, direct *pgxpool.Pool

	http      *http.Server
	hub       *live.Hub
	committer *vault.Committer
	served    chan error
	loops     loops
	holder    duty.Holder
	meter     vault.Meter
	sites     practice.Cache
	sources   source.Cache

	custodyLog *trust.CustodyLog
	selfTest   *vault.SelfTest
	selfTests  loops // apart from the others, since it must end before the socket does
	reporter   *instance.Reporter
	clock      *clock.LeapDetector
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
	a := &App{Address: "http://" + listener.Addr().String(), holder: duty.NewHolder(), served: make(chan error, 1)}
	if _, port, _ := net.SplitHostPort(c.Listen); port == "0" {
		c.Listen = listener.Addr().String()
	}
	if a.Data, err = prepare(c); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	a.servingSince = time.Now()
	var keeper https.Certificates
	if c.HTTPS.On() {
		if keeper, err = https.NewCertificates(c.HTTPS, a.Public.Hostname(), c.DataDir, c.Log); err != nil {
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

	connections, _ := https.ShareFiles(c.OpenFiles)
	a.http = &http.Server{
		ConnState:         https.NewConnections(connections).Track,
		Handler:           c.Proxies.Unwrap(a.wire(ctx)),
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      40 * time.Second,
		IdleTimeout:       90 * time.Second,
		MaxHeaderBytes:    32 << 10,
		ErrorLog:          slog.NewLogLogger(c.Log.Handler(), slog.LevelDebug),
	}
	if keeper != nil {
		a.Address, listener = "https://"+listener.Addr().String(), keeper.Listen(listener)
		a.loops.run(func(ctx context.Context) { keeper.Run(ctx, c.Sleep) })
	}
	go func() { a.served <- a.http.Serve(listener) }()
	a.followDatabase(ctx)
	a.startProof(ctx)
	return a, nil
}

func (a *App) openPools() error {
	var errs [5]error
	a.ingest, errs[0] = a.openPool(postgres.PoolConfig{Name: "ingest", Size: 4, StatementTimeout: 5 * time.Second, Steady: true})
	a.work, errs[1] = a.openPool(postgres.PoolConfig{Name: "workers", Size: int32(a.config.Workers) + 1, StatementTimeout: vault.Lease, Derived: true, Steady: true})
	a.pages, errs[2] = a.openPool(postgres.PoolConfig{Name: "pages", Size: 4, StatementTimeout: 30 * time.Second})
	// The board and the banner must stay current behind any number of slow reports.
	a.watch, errs[3] = a.openPool(postgres.PoolConfig{Name: "watch", Size: 5, StatementTimeout: 10 * time.Second, Derived: true})
	a.direct, errs[4] = a.openPoolAt(cmp.Or(a.config.DirectURL, a.config.DatabaseURL), postgres.PoolConfig{Name: "listener", Size: 1})
	return errors.Join(errs[:]...)
}

// wire builds the parts, starts their loops, and returns the handler.
func (a *App) wire(ctx context.Context) http.Handler {
	c := a.config
	stored, changed := wake.NewSignal(), wake.NewSignal()
	storedRelay := wake.NewRelay(a.watch, a.direct, "callvault_stored", stored)
	changedRelay := wake.NewRelay(a.watch, a.direct, "callvault_changed", changed)
	a.loops.run(storedRelay.Run)
	a.loops.run(changedRelay.Run)

	// With workers of its own, an instance has no need to wake the others.
	wakeWorkers := stored.Raise
	if c.Workers == 0 {
		wakeWorkers = storedRelay.Raise
	}
	a.committer = vault.NewCommitter(a.ingest, a.Spool(), a.Sources, wakeWorkers, c.Log)
	a.loops.run(a.committer.Run)
	self := a.wireProof(stored.Raise)

	workers := &worker.Workers{
		SelfTest: a.selfTest,
		Pool:     a.work, Providers: c.Providers, Practice: &a.sites, Erased: a.erased, Stored: stored, Changed: changedRelay.Raise, Now: c.Now, Log: c.Log,
	}
	a.loops.run(func(ctx context.Context) { workers.Run(ctx, c.Workers) })

	a.Trust = &trust.Monitor{
		Queries: a.watch, Practice: &a.sites, Sources: &a.sources, Limits: c.Limits,
		Custody: a.committer.Custody, Self: self,
		// This way the first webhook on a quiet line does not wait to find out, and the spool gets tried.
		WentBlind: a.committer.Divert,
		Changed:   changed.Raise, Now: c.Now, Log: c.Log,
	}
	a.startStatus()
	metrics := a.startAlerts()
	if a.connected() {
		a.Trust.Check(ctx)
	}
	a.loops.run(a.Trust.Run)
	a.startChores()
	a.startReconciling(wakeWorkers, workers)
	boardChanged, listChanged := wake.NewSignal(), wake.NewSignal()
	a.loops.run(func(ctx context.Context) { changed.FanOut(ctx, boardChanged, listChanged) })
	eraser, checkRemovals := a.startPrivacy(changedRelay.Raise)
	a.Pages = server.New(server.Deps{
		Log: c.Log, Now: c.Now, PublicURL: a.Public, IdleLock: c.IdleLock,
		Accounts: auth.NewAccounts(a.pages, c.Now), TOTPKeys: a.totpKeys(), Queries: a.pages, Practice: &a.sites, Trust: a.Trust,
		Hooks: vault.NewEndpoint(vault.Endpoint{
			PublicURL: a.Public.String(), Sources: &a.sources, Committer: a.committer, Meter: &a.meter, Now: c.Now,
			SelfTest: a.selfTest, OwnAccounts: a.ownAccounts(),
		}),
		Ready: a.ready, Unusable: a.Unusable, CheckRemovals: checkRemovals,
	})
	a.mountAreas(areaParts{
		board: a.startBoard(boardChanged), callbacks: a.startCallbacks(listChanged, changedRelay.Raise), replays: a.startInspector(wakeWorkers),
		eraser: eraser, metrics: metrics, wakeWorkers: wakeWorkers, callsChanged: changedRelay.Raise,
	})
	a.every(5*time.Second, 5*time.Second, "forget former admins", a.Pages.ForgetFormerAdmins)
	return a.Pages
}

// startBoard makes the hub, and keeps the board in step with the changed signal.
func (a *App) startBoard(changed wake.Signal) *board.Board {
	c := a.config
	_, sockets := https.ShareFiles(c.OpenFiles)
	a.hub = live.NewHub(live.Options{PublicURL: a.Public.String(), Now: c.Now, MaxSockets: sockets})
	deps := board.Deps{
		Calls: report.NewReader(a.watch, c.Now), Verdict: a.Trust.Current, Beat: a.hub.Beat, Now: c.Now, Log: c.Log,
		Sites: func() []practice.Site { return a.sites.Current().OnBoard() },
	}
	if c.Demo != nil {
		deps.FeedCut = c.Demo.FeedCut
	}
	b := board.New(deps)
	a.loops.run(func(ctx context.Context) { b.Run(ctx, changed) })
	return b
}

func (a *App) startReconciling(wakeWorkers func(), workers *worker.Workers) {
	r := a.Reconciler()
	r.Practice, r.Sources, r.Holder, r.Stored, r.Settle = &a.sites, &a.sources, a.holder, wakeWorkers, workers.DrainBulk
	r.Custody = a.committer.Custody
	if a.config.Workers == 0 {
		r.Settle = func(context.Context) error { return nil }
	}
	a.Reconciling = r
	a.loops.run(func(ctx context.Context) {
		if a.config.ReconcileByHand {
			<-ctx.Done()
			r.Close()
			return
		}
		r.Run(ctx)
	})
}

// ready reports whether a webhook could be taken now. One locked source among
// several is no reason to take the others off the load balancer.
func (a *App) ready(context.Context) error {
	sources := a.sources.Current()
	if len(sources) == 0 && a.sources.Revision() == 0 {
		return errors.New("it has neither its database nor a copy of the sources")
	}
	if len(sources) > 0 && !slices.ContainsFunc(sources, func(s source.Source) bool { return s.Locked == nil }) {
		return errors.New("no source's secrets can be read")
	}
	if a.committer.Custody().Refusing() {
		return errors.New("neither the database nor the spool can be written")
	}
	if a.wayInLapsed() {
		return errors.New("no self-test has got in lately")
	}
	return nil
}

// Failed delivers an error if the server stops by itself.
func (a *App) Failed() <-chan error { return a.served }

// Close stops taking requests, answers those under way, lets workers finish
// what they hold, and closes the database.
func (a *App) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), drainLimit)
	defer cancel()
	a.custodyLog.EndRun()
	a.selfTests.stop()
	if a.http.Shutdown(ctx) != nil {
		_ = a.http.Close() // Whoever is still connected was never answered, so nothing is owed.
	}
	a.hub.Close()
	a.loops.stop()
	a.lastChores()
	runtime.KeepAlive(heapFloor)
	// Against a frozen server each can take many seconds.
	var closing sync.WaitGroup
	for _, pool := range a.pools() {
		closing.Go(pool.Close)
	}
	closing.Wait()
	return a.Data.Close()
}

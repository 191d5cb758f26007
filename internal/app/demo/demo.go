// Package demo runs a real Callvault for a made-up practice: throwaway data,
// two weeks of history, and four simulated providers with live calls.
package demo

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"callvault/internal/app"
	"callvault/internal/platform/clock"
	"callvault/internal/platform/localpg"
)

// Demo is a running demo.
type Demo struct {
	Address   string // as a URL
	SignIns   []SignIn
	APIToken  string   // an admin's
	WallToken string   // a display's
	Providers []string // the titles of those that are simulated

	folder   string
	cluster  *localpg.Cluster
	app      *app.App
	accounts []*account

	jobs    *errgroup.Group
	running context.Context // ends with stop, or with the failure of a job
	stop    context.CancelFunc
}

// Start serves the demo until Close. ctx bounds only the start. The database,
// data folder, key and public URL in c are ignored: they may be a real practice's.
func Start(ctx context.Context, c app.Config) (*Demo, error) {
	d := &Demo{}
	d.running, d.stop = context.WithCancel(context.WithoutCancel(ctx))
	d.jobs, d.running = errgroup.WithContext(d.running)
	if err := d.start(ctx, c); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *Demo) start(ctx context.Context, c app.Config) (err error) {
	if c.Listen, d.Address, err = resolve(ctx, c.Listen); err != nil {
		return err
	}
	if d.folder, err = os.MkdirTemp("", "callvault-demo-"); err != nil {
		return fmt.Errorf("make the demo's folder: %w: set TMPDIR to a folder that can be written", err)
	}
	if d.cluster, err = localpg.StartThrowaway(ctx, d.folder); err != nil {
		return err
	}
	c.DatabaseURL, c.DataDir, c.Key, c.PublicURL = d.cluster.URL(), d.folder, "", d.Address
	// Probes run as often as each provider allows, and start once there is history to compare with.
	c.ProbeEvery, c.ReconcileEvery, c.ReconcileByHand = 5*time.Second, 2*time.Minute, true
	c.ProbePaceMax = probePaceMax

	zone := chooseZone(c.Now(), clock.MachineZone())
	if d.accounts, err = openAccounts(ctx, c.Providers, d.Address, zone, c.Now); err != nil {
		return err
	}
	for _, a := range d.accounts {
		d.Providers = append(d.Providers, a.source.Provider.Info().Title)
	}
	start := c.Now().Truncate(time.Second)
	live := newTraffic(d.accounts, start, zone)
	if err := d.install(ctx, c, zone, live); err != nil {
		return err
	}
	lastDay := live.pastCalls(start.Add(-recordReach), live.historyEnd, zone)
	loseSome(lastDay)
	c.Demo = live
	if d.app, err = app.Start(ctx, c); err != nil {
		return err
	}

	ctx = d.running
	for _, a := range d.accounts {
		d.jobs.Go(func() error { return live.run(ctx, a, d.app, c.Now) })
	}
	d.jobs.Go(func() error { return live.nameQueues(ctx, d.app, c.Now) })
	d.jobs.Go(func() error { return returnCalls(ctx, d.app, c.Now) })
	d.jobs.Go(func() error {
		// A sweep that came sooner would claim to have recovered the whole day.
		if err := storeHistory(ctx, d.app.Pool, lastDay); err != nil {
			return err
		}
		live.opened.Wait()
		d.jobs.Go(func() error {
			d.app.Reconciling.Run(ctx)
			return nil
		})
		past, err := live.withOutage(ctx, d.app.Pool, live.pastCalls(historyStart(start, zone), start.Add(-recordReach), zone), outageTime(start, zone))
		if err != nil {
			return err
		}
		return storeWithVoicemails(ctx, d.app.Pool, slices.Concat(live.complaint(start, zone), live.robocalls(start, zone), past))
	})
	return nil
}

// resolve returns the address to listen on with its port settled, and the URL
// by which this machine reaches it. Webhooks are signed for that URL, so it is
// needed before the server starts.
func resolve(ctx context.Context, listen string) (settled, url string, err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", listen)
	if err != nil {
		return "", "", fmt.Errorf("cannot listen; choose another address with --listen: %w", err)
	}
	// Both addresses are well formed, or Listen would have failed.
	host, _, _ := net.SplitHostPort(listen)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	settled = net.JoinHostPort(host, port)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return settled, "http://" + net.JoinHostPort(host, port), listener.Close()
}

// Wait returns nil when ctx ends, or earlier with whatever stopped the demo.
func (d *Demo) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-d.running.Done():
		return context.Cause(d.running)
	case err := <-d.app.Failed():
		return err
	}
}

// Close stops the demo and deletes its data.
func (d *Demo) Close() error {
	d.stop()
	_ = d.jobs.Wait() // Wait has told of a failure, and stopping is none.
	var errs []error
	if d.app != nil {
		errs = append(errs, d.app.Close())
	}
	for _, a := range d.accounts {
		errs = append(errs, a.api.Close())
	}
	if d.cluster != nil {
		errs = append(errs, d.cluster.Close())
	}
	return errors.Join(append(errs, os.RemoveAll(d.folder))...)
}

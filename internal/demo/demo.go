// Package demo runs a real Callvault for a made-up practice: throwaway data,
// two weeks of history, and live calls through the real endpoint.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"callvault/internal/app"
	"callvault/internal/localpg"
	"callvault/internal/sim/twiliosim"
)

// Demo is a running demo.
type Demo struct {
	Address  string // as a URL
	SignIns  []SignIn
	APIToken string // an admin's

	folder  string
	cluster *localpg.Cluster
	app     *app.App

	stop    context.CancelFunc
	running sync.WaitGroup
	failed  chan error
}

// Start serves the demo until Close. ctx bounds only the start. The database,
// data folder, key and public URL in c are ignored: they may be a real practice's.
func Start(ctx context.Context, c app.Config) (*Demo, error) {
	d := &Demo{stop: func() {}, failed: make(chan error, 1)}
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
	c.Limits.SilenceAfter = silenceAfter

	zone := chooseZone(c.Now(), machineZone())
	token := rand.Text()
	src, err := d.install(ctx, c, zone, token)
	if err != nil {
		return err
	}
	account := twiliosim.Account{URL: src.HookURL(d.Address), Token: token}
	start := c.Now().Truncate(time.Second)
	live, earlier := newTraffic(account, start, zone)
	c.Demo = live
	if d.app, err = app.Start(ctx, c); err != nil {
		return err
	}

	ctx, d.stop = context.WithCancel(context.WithoutCancel(ctx))
	d.running.Go(func() { live.run(ctx, c.Now, c.Log) })
	d.running.Go(func() {
		// The rush so far goes first, since the other days take a moment to make up.
		err := storeHistory(ctx, d.app.Queries, src.ID, account, earlier)
		if err == nil {
			err = storeHistory(ctx, d.app.Queries, src.ID, account, ordinaryDays(start, zone))
		}
		if err != nil {
			d.failed <- err
		}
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
	case err := <-d.failed:
		return err
	case err := <-d.app.Failed():
		return err
	}
}

// Close stops the demo and deletes its data.
func (d *Demo) Close() error {
	d.stop()
	d.running.Wait()
	var errs []error
	if d.app != nil {
		errs = append(errs, d.app.Close())
	}
	if d.cluster != nil {
		errs = append(errs, d.cluster.Close())
	}
	return errors.Join(append(errs, os.RemoveAll(d.folder))...)
}

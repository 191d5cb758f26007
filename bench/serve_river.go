package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

type eventJob struct {
	Key       string `json:"key" river:"unique"`
	Signature string `json:"signature"`
	Body      string `json:"body"`
}

func (eventJob) Kind() string { return "event" }

// serveRiver inserts a unique job for each request, and works it by doing nothing.
func serveRiver(ctx context.Context, o processConfig) error {
	pool, err := baselinePool(ctx, o)
	if err != nil {
		return err
	}
	defer pool.Close()
	driver, quiet := riverpgxv5.New(pool), slog.New(slog.DiscardHandler)
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: quiet})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}

	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[eventJob]) error { return nil }))
	client, err := river.NewClient(driver, &river.Config{
		// A fetch takes at most MaxWorkers jobs, so the usual 100 every 100 ms would cap River at 1,000 a second.
		Queues:        map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 2000}},
		FetchCooldown: 20 * time.Millisecond, FetchPollInterval: 50 * time.Millisecond,
		Workers: workers, Logger: quiet,
	})
	if err != nil {
		return err
	}
	lasting := context.WithoutCancel(ctx)
	if err := client.Start(lasting); err != nil {
		return err
	}
	unique := &river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true}}
	err = serveBaseline(ctx, func(ctx context.Context, key, signature string, body []byte) error {
		_, err := client.Insert(ctx, eventJob{Key: key, Signature: signature, Body: string(body)}, unique)
		return err
	})
	return errors.Join(err, client.Stop(lasting))
}

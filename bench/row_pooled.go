package main

import (
	"context"
	"errors"
	"fmt"
)

// pooled sets ingest behind PgBouncer, which drops every setting of a session, beside ingest without it.
func (b *bench) pooled(ctx context.Context) (lines []line, err error) {
	requests, err := b.fullSpeedTraffic(usualSites, 1)
	if err != nil {
		return nil, err
	}
	p, err := startPooler(ctx, b.folder, b.cluster.URL())
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, p.stop()) }()

	var direct, behind []throughput
	for run := range b.runs {
		set := b.usualRun("direct", run, usualSites)
		if err := b.onEmpty(ctx, set, func(s *target) error { return b.addRecorded(ctx, s, set.name, requests, &direct) }); err != nil {
			return nil, err
		}
		set = b.usualRun("pooled", run, usualSites)
		set.pooled = true
		if err := b.onEmpty(ctx, set, func(s *target) error { return b.addRecorded(ctx, s, set.name, requests, &behind) }); err != nil {
			return nil, err
		}
	}
	l := notStarved("POST to record, behind PgBouncer in transaction mode", behind, direct)
	l.beside = fmt.Sprint("direct: ", medianThroughput(direct))
	return []line{l}, nil
}

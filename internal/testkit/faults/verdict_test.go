//go:build linux

package faults

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"callvault/internal/insight/trust"
	"callvault/internal/platform/wake"
	reports "callvault/internal/vault/instance"
)

const (
	// bannerWithin is the promise. Proof lapses by a clock and not by a chore, so a busy machine keeps it too.
	bannerWithin = 30 * time.Second
	sampleEvery  = 250 * time.Millisecond
)

// verdicts counts what the instances were heard to say.
type verdicts struct{ live, stale, banners atomic.Int64 }

// watchVerdicts asks every instance for its verdict until the test ends, and holds it against the spools on disk.
func (r *rig) watchVerdicts() {
	ctx, cancel := context.WithCancel(r.t.Context())
	var watching sync.WaitGroup
	r.t.Cleanup(func() {
		cancel()
		watching.Wait()
	})
	for _, i := range r.instances {
		watching.Go(func() { r.watchVerdict(ctx, i) })
	}
}

func (r *rig) watchVerdict(ctx context.Context, i *instance) {
	firstSeen := map[string]time.Time{}
	var before, admitted []string // its own files at the last look, and those that were there while it said stale
	for wake.Pause(ctx, sampleEvery) {
		asked := time.Now()
		for _, holder := range r.instances {
			for _, file := range holder.spoolFiles() {
				if firstSeen[file].IsZero() {
					firstSeen[file] = asked
				}
			}
		}
		own := i.spoolFiles()
		banner, ok := i.banner()
		switch {
		case !ok:
		case len(banner) > 0:
			r.verdicts.stale.Add(1)
			admitted = before
		default:
			r.verdicts.live.Add(1)
			for file, since := range firstSeen {
				if !exists(file) {
					delete(firstSeen, file)
				} else if asked.Sub(since) > bannerWithin || slices.Contains(admitted, file) {
					r.t.Errorf("FALSELY LIVE: %s says live while webhooks have waited in %s for %s", i.name, file, asked.Sub(since))
					return
				}
			}
		}
		before = own
	}
}

func (i *instance) spoolFiles() []string {
	files, _ := filepath.Glob(filepath.Join(i.dataDir, "spool", "*.spool"))
	return slices.DeleteFunc(files, func(file string) bool {
		info, err := os.Stat(file)
		return err != nil || info.Size() == 0
	})
}

// awaitBanner keeps a fault in place until each of these instances says stale.
func (r *rig) awaitBanner(at ...*instance) {
	r.t.Helper()
	r.awaitBannerAfter(func() {}, at...)
}

// awaitMissed is awaitBanner for an instance that has stopped reporting. Its last report is dated back, so that the lapse is not sat through.
func (r *rig) awaitMissed(gone, at *instance) {
	r.t.Helper()
	r.awaitBannerAfter(func() {
		_, err := r.db.primary.pool.Exec(r.t.Context(),
			"UPDATE instances SET reported_at = least(reported_at, now() - $2::interval) WHERE folder = $1", gone.dataDir, reports.Lapse)
		must(r.t, err)
	}, at)
}

func (r *rig) awaitBannerAfter(each func(), at ...*instance) {
	r.t.Helper()
	broken := time.Now()
	for _, i := range at {
		r.await(i.name+" to raise the banner", func() bool {
			each()
			time.Sleep(50 * time.Millisecond)
			i.mustBeRunning()
			asked := time.Now()
			banner, ok := i.banner()
			if ok && len(banner) == 0 && asked.Sub(broken) > bannerWithin {
				r.t.Fatalf("FALSELY LIVE: %s says live %s into the fault", i.name, asked.Sub(broken).Round(time.Second))
			}
			return len(banner) > 0
		})
		r.verdicts.banners.Add(1)
	}
}

// awaitLive shows that the banner falls again, without which the other checks would pass on a verdict that is always stale.
func (r *rig) awaitLive() {
	r.t.Helper()
	var banner []trust.Reason
	defer func() {
		if len(banner) > 0 {
			r.t.Logf("the banner stayed up: %+v", banner)
		}
	}()
	for _, i := range r.instances {
		r.await(i.name+" to be live again", func() (ok bool) {
			time.Sleep(50 * time.Millisecond)
			i.mustBeRunning()
			banner, ok = i.banner()
			return ok && len(banner) == 0
		})
	}
}

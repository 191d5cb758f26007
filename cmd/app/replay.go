package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"callvault/internal/app"
	"callvault/internal/ingest/replay"
	"callvault/internal/ingest/source"
	"callvault/internal/vault"
)

type replayCommand struct {
	Source string `help:"Only this source's events."`
	Since  string `help:"Only events received since then: 24h, 30d, a date (UTC) or an exact time."`
	Until  string `help:"Only events received before then, written like --since. A date means its first moment."`
	Dead   bool   `help:"Only events that are parked as dead."`
	DryRun bool   `help:"Show which calls would change, and how, and write nothing."`
}

func (c replayCommand) Run(ctx context.Context, s *settings) error {
	chosen, err := c.chosen(time.Now())
	if err != nil {
		return err
	}
	return s.withData(ctx, func(d *app.Data) error {
		if chosen.SourceID, err = source.IDOf(ctx, d.Pool, c.Source); err != nil {
			return err
		}
		return d.WithReplays(func(runner *replay.Runner) error {
			if c.DryRun {
				return dryRun(ctx, runner, chosen)
			}
			return replayAll(ctx, runner, chosen)
		})
	})
}

func (c replayCommand) chosen(now time.Time) (chosen vault.Replay, err error) {
	chosen.DeadOnly = c.Dead
	if c.Since != "" {
		if chosen.Since, err = parseSince(c.Since, time.UTC, now); err != nil {
			return chosen, err
		}
	}
	if c.Until == "" {
		return chosen, nil
	}
	if chosen.Until, err = parseSince(c.Until, time.UTC, now); err != nil {
		return chosen, fmt.Errorf("--until %q is not a time; write it like 1h, 7d, 2026-03-09 or 2026-03-09T09:00:00Z", c.Until)
	}
	return chosen, nil
}

func replayAll(ctx context.Context, runner *replay.Runner, chosen vault.Replay) error {
	run, err := runner.Start(ctx, chosen, false, "command line")
	if err != nil {
		return err
	}
	if run, err = runner.Finish(ctx, run, replayProgress()); err != nil {
		return fmt.Errorf("replay %d is unfinished; the server carries on with it, or stop it on the page /vault/replay: %w", run.ID, err)
	}
	fmt.Printf("Replayed %d events.\n", run.Events)
	if run.StoppedBy != "" {
		return fmt.Errorf("%s stopped the replay before its end; run the command again for the rest", run.StoppedBy)
	}
	if run.Failed > 0 {
		fmt.Printf("%d failed. The server tries them again, and lists on the page /vault those that it parks.\n", run.Failed)
	}
	printPruned(run)
	return nil
}

func dryRun(ctx context.Context, runner *replay.Runner, chosen vault.Replay) error {
	run, differences, err := runner.DryRun(ctx, chosen, replayProgress())
	if err != nil {
		return err
	}
	if len(differences) > 0 {
		rows := [][]string{{"CALL", "PROVIDER'S ID", "WOULD BE", "FIELD", "BEFORE", "AFTER"}}
		for _, d := range differences {
			for _, c := range d.Changes {
				rows = append(rows, []string{d.CallID.String(), d.ProviderCallID, string(d.Effect), c.Field, cmp.Or(c.Before, "-"), cmp.Or(c.After, "-")})
			}
		}
		if err := printTable(rows); err != nil {
			return err
		}
	}
	calls := replay.TallyOf(differences).Calls
	fmt.Printf("Dry run of %d events: %d calls would change, %d be added and %d be removed. Nothing was changed.\n",
		run.Events, calls[replay.Changed], calls[replay.Added], calls[replay.Removed])
	if run.Failed > 0 {
		fmt.Printf("%d events cannot be read, and would be parked as dead.\n", run.Failed)
	}
	printPruned(run)
	return nil
}

func printPruned(run replay.Run) {
	if run.Pruned > 0 {
		fmt.Printf("%d events were passed over, because retention has pruned their bytes.\n", run.Pruned)
	}
}

// replayProgress says nothing of a replay that is over in a few seconds.
func replayProgress() func(replay.Run) {
	said := time.Now()
	return func(run replay.Run) {
		if time.Since(said) >= 5*time.Second {
			said = time.Now()
			fmt.Fprintf(os.Stderr, "%d%%, %d events\n", run.Percent(), run.Events)
		}
	}
}

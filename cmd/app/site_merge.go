package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"callvault/internal/app"
	"callvault/internal/ingest/merger"
	"callvault/internal/practice"
)

type siteMerge struct {
	Old    string `arg:"" name:"old" help:"The short name of the site that goes."`
	Into   string `arg:"" name:"site" help:"The short name of the site that takes it over."`
	DryRun bool   `help:"Only show what would move, and who would gain sight of it."`
	Yes    bool   `help:"Do not ask first. It asks only at a terminal."`
}

func (c siteMerge) Run(ctx context.Context, s *settings) error {
	return s.withDirectory(ctx, func(d *app.Data, directory *practice.Directory) error {
		// The same command again finishes a merge that was interrupted.
		old, _ := directory.SiteBySlug(c.Old)
		m := old.Merge
		if !old.Merged() || directory.Site(m.IntoID).Slug != c.Into || c.DryRun {
			preview, err := merger.Look(ctx, d.Pool, d.Accounts, directory, c.Old, c.Into, time.Now())
			if err != nil {
				return err
			}
			if printMergePreview(preview); c.DryRun {
				fmt.Println("Nothing was changed.")
				return nil
			}
			if err := c.confirm(ctx); err != nil {
				return err
			}
			if err := d.Edit(ctx, func(e *practice.Editor) (err error) {
				m, err = merger.Begin(ctx, e, c.Old, c.Into, time.Now())
				return err
			}); err != nil {
				return err
			}
		}
		if err := (merger.Merger{Pool: d.Pool, Now: time.Now}).Finish(ctx, m); err != nil {
			return fmt.Errorf("%w; the merge has begun, and a running server or the same command again finishes it", err)
		}
		fmt.Printf("Merged site %s into %s.\n", c.Old, c.Into)
		return nil
	})
}

func (c siteMerge) confirm(ctx context.Context) error {
	if c.Yes || !term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	fmt.Print("This cannot be undone. Type yes to merge: ")
	// Read aside, since a read of the terminal does not end on Ctrl-C.
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // No answer is not yes.
		typed <- line
	}()
	select {
	case <-ctx.Done():
	case line := <-typed:
		if strings.EqualFold(strings.TrimSpace(line), "yes") {
			return nil
		}
	}
	return errors.New("nothing was merged; run it again and type yes, or add --yes")
}

func printMergePreview(p merger.Preview) {
	fmt.Printf("What moves from %s to %s:\n", p.Old.Name, p.Into.Name)
	for _, m := range p.Moves {
		fmt.Printf("  %s: %d", m.What, m.Count)
		if len(m.Which) > 0 {
			fmt.Printf(" (%s)", strings.Join(m.Which, ", "))
		}
		fmt.Println()
	}
	fmt.Println("Who gains or loses sight:")
	for _, s := range p.Sight {
		fmt.Printf("  %s (%s): %s\n", s.Who, s.Role, s.Change)
	}
	if len(p.Sight) == 0 {
		fmt.Println("  Nobody: everyone who sees one of the two sees the other.")
	}
	fmt.Println("What changes:\n  " + strings.Join(p.Changes, "\n  "))
}

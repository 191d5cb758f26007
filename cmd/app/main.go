// Callvault shows a multi-site medical practice its phones, and says when its figures may be wrong.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	_ "time/tzdata" // for machines with no zone files

	"github.com/alecthomas/kong"

	"callvault/internal/platform/damage"
)

// version is set by the build.
var version = "development"

type commands struct {
	Settings settings         `embed:""`
	Version  kong.VersionFlag `help:"Print the version."`

	Demo      demoCommand      `cmd:"" help:"Try Callvault on a made-up practice, with throwaway data."`
	Serve     serveCommand     `cmd:"" help:"Take webhooks and serve the screens."`
	Site      siteCommand      `cmd:"" help:"Manage sites, their hours and their numbers."`
	Source    sourceCommand    `cmd:"" help:"Manage the provider accounts that send events."`
	User      userCommand      `cmd:"" help:"Manage the people who sign in."`
	Token     tokenCommand     `cmd:"" help:"Manage API tokens."`
	Import    importCommand    `cmd:"" help:"Add past calls from a call log."`
	Export    exportCommand    `cmd:"" help:"Write calls as CSV."`
	Replay    replayCommand    `cmd:"" help:"Run stored events through this release's parser again."`
	SetAside  setAsideCommand  `cmd:"" help:"Give up on dead events that can never be read. Their bytes are kept."`
	Reconcile reconcileCommand `cmd:"" help:"Fetch from a provider's record what its webhooks did not bring."`
	Simulate  simulateCommand  `cmd:"" help:"Send signed webhooks for made-up or logged calls to a running server."`
	Erase     eraseCommand     `cmd:"" help:"Remove a caller from everything stored, and keep the totals."`
	Retention retentionCommand `cmd:"" help:"Show or set how long raw events are kept."`
	Instance  instanceCommand  `cmd:"" help:"List the servers that share the database, and retire one that is gone."`
	Doctor    doctorCommand    `cmd:"" help:"Check the installation and say what to do about anything wrong."`
	Backup    backupCommand    `cmd:"" help:"Write the whole database to one file."`
	Restore   restoreCommand   `cmd:"" help:"Put a backup in the database."`
	Repair    repairCommand    `cmd:"" help:"Rebuild or give up the damaged pages of the database."`

	UpgradeDatabase upgradeDatabaseCommand `cmd:"" help:"Move the private database to a newer major version of PostgreSQL."`
	Adopt           adoptCommand           `cmd:"" help:"Start afresh: tie this data folder and its spool to the database that it now meets."`
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "callvault:", strings.Join(strings.Fields(err.Error()), " "))
		os.Exit(1)
	}
}

func run(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	var cli commands
	parser, err := kong.New(&cli,
		kong.Name("callvault"),
		kong.Description("A call operations dashboard for medical practices, with a webhook vault inside."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true}),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Vars{"version": version}, settingDefaults(), providerHelp(),
	)
	if err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{"--help"}
	}
	chosen, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w; add --help to see what is expected", err)
	}
	cli.Settings.line = commandLine(chosen)
	return damage.WithCure(chosen.Run(&cli.Settings))
}

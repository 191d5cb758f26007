// Callvault shows a multi-site medical practice its phones, and says when its figures may be wrong.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"
	_ "time/tzdata" // for machines with no zone files

	"github.com/alecthomas/kong"

	"callvault/internal/platform/damage"
)

// version is set by the build.
var version = "development"

// grace is app.Config.Grace. Only tests set it.
var grace time.Duration

type commands struct {
	Settings settings         `embed:""`
	Version  kong.VersionFlag `help:"Print the version."`

	Demo      demoCommand      `cmd:"" help:"Try Callvault on a made-up practice, with throwaway data." settings:"listen,workers,idle-lock,backlog-after,backlog-depth"`
	Serve     serveCommand     `cmd:"" help:"Take webhooks and serve the screens." settings:"all"`
	Relay     relayCommand     `cmd:"" help:"Run beside ${relayed}, and pass its calls on to a server." settings:"data"`
	Site      siteCommand      `cmd:"" help:"Manage sites, their hours and their numbers."`
	Region    regionCommand    `cmd:"" help:"Manage regions, which sites join with --group."`
	Source    sourceCommand    `cmd:"" help:"Manage the provider accounts that send events."`
	User      userCommand      `cmd:"" help:"Manage the people who sign in."`
	SSO       ssoCommand       `cmd:"" name:"sso" help:"Get back in when single sign-on is not working."`
	Name      nameCommand      `cmd:"" help:"Name the staff and queues that calls hold."`
	Token     tokenCommand     `cmd:"" help:"Manage API tokens."`
	Patients  patientsCommand  `cmd:"" help:"Manage the list that puts patients' names beside numbers."`
	Ignore    ignoreCommand    `cmd:"" help:"Mark a number as not a patient, to leave its calls out of the figures."`
	Import    importCommand    `cmd:"" help:"Add past calls from a call log."`
	Export    exportCommand    `cmd:"" help:"Write calls as CSV."`
	Replay    replayCommand    `cmd:"" help:"Work out the calls again from the stored events."`
	Recount   recountCommand   `cmd:"" help:"Work out the sums that keep reports quick again from the calls."`
	SetAside  setAsideCommand  `cmd:"" help:"Stop retrying events that cannot be read, and keep their bytes."`
	Reconcile reconcileCommand `cmd:"" help:"Fetch missing calls from a provider's own record."`
	Simulate  simulateCommand  `cmd:"" help:"Send made-up or logged calls to a running server."`
	Erase     eraseCommand     `cmd:"" help:"Remove a caller from everything stored, and keep the totals."`
	Retention retentionCommand `cmd:"" help:"Show or set how long raw events are kept."`
	Instance  instanceCommand  `cmd:"" help:"Manage the servers that share the database."`
	Doctor    doctorCommand    `cmd:"" help:"Check the installation, and say how to fix what is wrong."`
	Backup    backupCommand    `cmd:"" help:"Write the whole database to one file."`
	Restore   restoreCommand   `cmd:"" help:"Fill the database from a backup."`
	Repair    repairCommand    `cmd:"" help:"Repair a database that is damaged on disk."`

	RecoverySheet   recoverySheetCommand   `cmd:"" help:"Print the sheet that opens the nightly backups."`
	UpgradeDatabase upgradeDatabaseCommand `cmd:"" help:"Move the private database to a newer PostgreSQL."`
	Adopt           adoptCommand           `cmd:"" help:"Start afresh: tie this data folder and its spool to the database now in use."`
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "callvault:", strings.Join(strings.Fields(err.Error()), " "))
		os.Exit(1)
	}
}

func newParser(cli *commands, options ...kong.Option) *kong.Kong {
	return kong.Must(cli, append(options,
		kong.Name("callvault"),
		kong.Description(`A call operations dashboard for medical practices. "callvault serve --help" lists the server's settings.`),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, FlagsLast: true}), kong.Help(printHelp),
		kong.Vars{"version": version}, fillIn(settingDefaults(), providerHelp()),
	)...)
}

func run(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	var cli commands
	if len(args) == 0 {
		args = []string{"--help"}
	}
	chosen, err := newParser(&cli, kong.BindTo(ctx, (*context.Context)(nil))).Parse(args)
	if err != nil {
		return fmt.Errorf("%w; add --help to see what is expected", err)
	}
	cli.Settings.line = commandLine(chosen)
	if !standsAlone(chosen) {
		if cli.Settings.config, err = cli.Settings.toConfig(); err != nil {
			return err
		}
	}
	return damage.WithCure(chosen.Run(&cli.Settings))
}

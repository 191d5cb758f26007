package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"callvault/internal/ingest/relay"
	"callvault/internal/provider"
	"callvault/internal/provider/providers"
)

type relayCommand struct {
	To        string `required:"" env:"CALLVAULT_RELAY_TO" placeholder:"HOOK_URL" help:"The source's hook URL."`
	Secret    string `required:"" env:"CALLVAULT_RELAY_SECRET" placeholder:"SECRET" help:"The source's signing secret, or @FILE."`
	AMI       string `name:"ami" env:"CALLVAULT_RELAY_AMI" default:"127.0.0.1:5038" placeholder:"HOST:PORT" help:"Address of the manager interface. Default: ${default}."`
	AMIUser   string `name:"ami-user" required:"" env:"CALLVAULT_RELAY_AMI_USER" placeholder:"NAME" help:"The manager account."`
	AMISecret string `name:"ami-secret" required:"" env:"CALLVAULT_RELAY_AMI_SECRET" placeholder:"SECRET" help:"That account's secret, or @FILE."`
	Logs      string `env:"CALLVAULT_RELAY_LOGS" placeholder:"FOLDER" help:"The phone system's log folder, from which calls that were missed are made up for."`
	KeepMiB   int32  `name:"keep-mib" env:"CALLVAULT_RELAY_KEEP_MIB" default:"${relay_spool_mib}" help:"Most disk space for events while the server is away."`
}

func (c relayCommand) Run(ctx context.Context, s *settings) error {
	secret, secretErr := readSecret(c.Secret)
	amiSecret, amiErr := readSecret(c.AMISecret)
	switch err := cmp.Or(secretErr, amiErr); {
	case err != nil:
		return err
	case s.Data == "":
		return errors.New("the relay needs a folder for its spool; give --data one that outlasts a restart, such as /var/lib/callvault-relay")
	case c.KeepMiB < 1:
		return errors.New("--keep-mib must be 1 or more")
	}
	return relay.Run(ctx, relay.Config{
		Providers: provider.NewSet(providers.List...), To: c.To, Secret: secret,
		Login:  provider.Login{Address: c.AMI, User: c.AMIUser, Secret: amiSecret},
		LogDir: c.Logs, DataDir: s.Data, SpoolLimit: int64(c.KeepMiB) << 20, Grace: grace,
		Second: time.Second, Now: time.Now, Log: slog.New(slog.NewTextHandler(os.Stderr, nil)),
	})
}

func relayedProviders() string {
	var titles []string
	for _, s := range providers.List {
		if _, relayed := s.(provider.Relayed); relayed {
			titles = append(titles, s.Info().Title)
		}
	}
	return inWords(titles, "or")
}

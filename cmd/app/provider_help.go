package main

import (
	"strings"

	"github.com/alecthomas/kong"

	"callvault/internal/provider/calllog"
	"callvault/internal/provider/providers"
	"callvault/internal/sim/simulators"
)

// providerHelp is the part of the commands' help that the providers write. Each API flag's is under that flag's name, with _ for -.
func providerHelp() kong.Vars {
	files := []string{calllog.Own.File}
	for _, l := range providers.Logs() {
		files = append(files, l.File)
	}
	vars := kong.Vars{"log_files": inWords(files, "or"), "private_key_providers": privateKeyProviders(), "relayed": relayedProviders()}
	for _, p := range providers.List {
		for _, f := range p.Info().API {
			name := strings.ReplaceAll(f.Flag, "-", "_")
			vars[name] = strings.TrimSpace(vars[name] + " " + p.Info().Title + ": " + f.Help + ".")
		}
	}
	return vars
}

func privateKeyProviders() string {
	var titles []string
	for _, s := range simulators.List {
		if s.NeedsPrivateKey() {
			titles = append(titles, providers.Named(s.Name()).Title)
		}
	}
	return inWords(titles, "or")
}

// inWords writes a list as "a, b or c".
func inWords(items []string, conjunction string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
	}
	return strings.Join(items, "")
}

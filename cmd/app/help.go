package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// storageFlags say which installation a command works on.
const storageFlags = "database-url,data,key"

// printHelp leaves out the settings that a command has no use for. Every command still takes them all, so that one
// set of flags serves a whole script. A command that needs others than storageFlags names them in a "settings" tag.
func printHelp(options kong.HelpOptions, line *kong.Context) error {
	shown := storageFlags + ",version"
	if command := line.Selected(); command != nil {
		shown = cmp.Or(command.Tag.Get("settings"), storageFlags)
	}
	for _, flag := range line.Model.Flags {
		isSetting := len(flag.Envs) > 0
		flag.Hidden = !slices.Contains(strings.Split("help,"+shown, ","), flag.Name) && (shown != "all" || !isSetting)
	}
	return kong.DefaultHelpPrinter(options, line)
}

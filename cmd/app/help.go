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

// fillIn replaces each ${name} in the commands' help and defaults. Given as kong's own variables,
// all of the texts would be searched again for every flag, which was most of the time that a start took.
func fillIn(sets ...kong.Vars) kong.Option {
	var pairs []string
	for _, set := range sets {
		for name, text := range set {
			pairs = append(pairs, "${"+name+"}", text)
		}
	}
	fill := strings.NewReplacer(pairs...).Replace
	return kong.PostBuild(func(parser *kong.Kong) error {
		return kong.Visit(parser.Model.Node, func(part kong.Visitable, next kong.Next) error {
			switch part := part.(type) {
			case *kong.Node:
				part.Help = fill(part.Help)
			case *kong.Value:
				part.Help, part.Default = fill(part.Help), fill(part.Default)
			}
			return next(nil)
		})
	})
}

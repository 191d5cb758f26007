package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/user"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"callvault/internal/access/audit"
	"callvault/internal/app"
)

// Every command that opens the database is recorded, unless it is known to
// change nothing and to show no call. So a new command cannot be forgotten.
var unrecordedVerbs = []string{"list", "doctor"}

// sharedActions are commands that do what a page does, so that one search finds both.
var sharedActions = map[string]string{
	"export": "call.export", "erase": "caller.erase", "replay": "replay.start", "retention": "retention.change", "set-aside": "event.set_aside",
	"ignore": "number.ignore", "recovery-sheet": "backup.sheet",
	"instance.confirm-clock": "clock.confirm", "name.staff": "name.change", "name.queue": "name.change", "region.rename": "region.change",
}

// flaggedActions are commands that a flag turns into something else.
var flaggedActions = map[string]string{
	"erase --dry-run": "caller.find",
	"import --undo":   "import.undo", "import --layouts": "layout.list", "import --forget-layout": "layout.forget",
	"site --undo":    "site.reopen",
	"site --dry-run": "site.merge.preview",
	"ignore --undo":  "number.unignore", "ignore --list": "number.list",
	"simulate --remove": "simulate.remove",
}

// Only these values are copied into the log. Of any other flag it has the name.
var (
	namedByArgument = []string{"site", "region", "source", "user", "sso", "token", "reconcile", "set-aside", "instance", "name"}
	harmlessFlags   = []string{"role", "show", "expires", "email", "site", "group", "source", "since", "until", "from", "to", "undo", "forget-layout", "target", "short"}
)

// commandLine is the chosen command as the audit log has it. Its action is empty if it is not recorded.
func commandLine(chosen *kong.Context) audit.Entry {
	var words, details []string
	var flagged string
	for _, step := range chosen.Path {
		if step.Flag != nil && len(words) > 0 && !step.Flag.Target.IsZero() {
			flagged = cmp.Or(flaggedActions[words[0]+" --"+step.Flag.Name], flagged)
		}
		switch {
		case step.Command != nil:
			words = append(words, step.Command.Name)
		case step.Positional != nil && slices.Contains(namedByArgument, words[0]):
			details = append(details, fmt.Sprint(step.Positional.Target.Interface()))
		case step.Flag == nil || slices.Contains(chosen.Model.Flags, step.Flag): // the settings, which every command takes
		case slices.Contains(harmlessFlags, step.Flag.Name):
			details = append(details, "--"+step.Flag.Name+" "+strings.Trim(fmt.Sprint(reflect.Indirect(step.Flag.Target)), "[]"))
		default:
			details = append(details, "--"+step.Flag.Name)
		}
	}
	if slices.Contains(unrecordedVerbs, words[len(words)-1]) {
		return audit.Entry{}
	}
	action := strings.Join(words, ".")
	if len(words) == 1 {
		action = cmp.Or(flagged, sharedActions[action], action+".run")
	} else {
		action = cmp.Or(flagged, sharedActions[action], action)
	}
	return audit.Entry{Actor: systemUser(), Via: audit.Command, Action: action, Detail: strings.Join(slices.Compact(details), " ")}
}

// systemUser is who ran the command, as far as the machine says.
func systemUser() string {
	name := "user " + strconv.Itoa(os.Getuid())
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	if sudoer := os.Getenv("SUDO_USER"); sudoer != "" {
		return sudoer + " as " + name
	}
	return name
}

// recorded does a command's work between the two halves of its line. The work goes ahead
// without them: a backup is most needed when the database takes no more writes.
func (s *settings) recorded(ctx context.Context, d *app.Data, work func(*app.Data) error) error {
	if s.line.Action == "" {
		return work(d)
	}
	// What was typed is kept only once it has worked, and so has proved to be a name.
	line := s.line
	line.At, line.Detail, line.Outcome = time.Now(), "", audit.Unfinished
	var unwritten error
	line.ID, unwritten = audit.Write(ctx, d.Pool, line)

	err := work(d)
	if line.Outcome = audit.Failed; err == nil {
		line.Detail, line.Outcome = s.line.Detail, audit.Done
	}
	if unwritten == nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		unwritten = audit.Finish(ctx, d.Pool, line)
	}
	if unwritten != nil && err == nil {
		fmt.Fprintln(os.Stderr, "Warning: the command worked, but could not", unwritten)
	}
	return err
}

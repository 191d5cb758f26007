package main

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

// parse returns what a command line sets and what it prints, and runs nothing.
func parse(t *testing.T, args ...string) (cli commands, printed string, err error) {
	t.Helper()
	var out strings.Builder
	_, err = newParser(&cli, kong.Writers(&out, &out), kong.Exit(func(int) {})).Parse(args)
	return cli, out.String(), err
}

func flagNames(flags []*kong.Flag) (names []string) {
	for _, flag := range flags {
		if !flag.Hidden {
			names = append(names, flag.Name)
		}
	}
	return names
}

func TestHelpShowsACommandsOwnFlags(t *testing.T) {
	model := newParser(&commands{}).Model
	listed := regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?--(?:\[no-\])?([a-z-]+)`)
	for _, command := range model.Leaves(true) {
		want := []string{"help", "database-url", "data", "key"}
		switch command.Path() {
		case "serve":
			want = slices.DeleteFunc(flagNames(model.Flags), func(name string) bool { return name == "version" })
		case "relay":
			want = []string{"help", "data"}
		case "demo":
			want = []string{"help", "listen", "workers", "idle-lock", "backlog-after", "backlog-depth"}
		}
		want = append(want, flagNames(command.Flags)...)

		_, help, _ := parse(t, append(strings.Fields(command.Path()), "--help")...) // Parsing goes on after the help, and misses the arguments.
		var got []string
		for _, match := range listed.FindAllStringSubmatch(help, -1) {
			got = append(got, match[1])
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("%s lists %v, want %v", command.Path(), got, want)
		}
		if !strings.HasSuffix(command.Help, ".") || strings.Contains(command.Help, ". ") || len(command.Help) > 80 {
			t.Errorf("%s is not described in one short sentence: %q", command.Path(), command.Help)
		}
	}
	if _, help, _ := parse(t, "--help"); !strings.Contains(help, "--version") || !strings.Contains(help, "--data") || strings.Contains(help, "--workers") {
		t.Errorf("callvault --help:\n%s", help)
	}
}

func TestACommandTakesTheSettingsThatItsHelpLeavesOut(t *testing.T) {
	t.Setenv("CALLVAULT_DATA", t.TempDir())
	values := map[string]string{"string": "text", "bool": "true", "int": "7", "int32": "7", "int64": "7", "time.Duration": "7s"}
	for _, flag := range newParser(&commands{}).Model.Flags {
		if len(flag.Envs) == 0 {
			continue
		}
		t.Run(flag.Name, func(t *testing.T) {
			value := values[flag.Target.Type().String()]
			unset, _, _ := parse(t, "site", "list")
			before, _, err := parse(t, "--"+flag.Name+"="+value, "site", "list")
			if err != nil || reflect.DeepEqual(before, unset) {
				t.Errorf("the flag had no effect: %v", err)
			}
			if after, _, err := parse(t, "site", "list", "--"+flag.Name+"="+value); err != nil || !reflect.DeepEqual(after, before) {
				t.Errorf("after the command, the flag gave %+v: %v", after.Settings, err)
			}
			t.Setenv(flag.Envs[0], value)
			if variable, _, err := parse(t, "site", "list"); err != nil || !reflect.DeepEqual(variable, before) {
				t.Errorf("%s gave %+v: %v", flag.Envs[0], variable.Settings, err)
			}
		})
	}
}

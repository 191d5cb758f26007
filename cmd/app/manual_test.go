package main

import (
	"os"
	"strings"
	"testing"
)

func TestTheManualListsEveryCommandAndVariable(t *testing.T) {
	manual, err := os.ReadFile("../../docs/admins/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	parser := newParser(&commands{})
	var names []string
	for _, command := range parser.Model.Children {
		names = append(names, command.Name)
	}
	for _, flag := range parser.Model.Flags {
		names = append(names, flag.Envs...)
	}
	for _, name := range names {
		if !strings.Contains(string(manual), "`"+name) {
			t.Errorf("docs/admins/commands.md does not list %s", name)
		}
	}
}

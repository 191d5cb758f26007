package main

import (
	"io/fs"
	"os"
	"regexp"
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

func TestEveryTestThatTheITReviewCitesExists(t *testing.T) {
	project := os.DirFS("../..")
	declaration := regexp.MustCompile(`(?m)^func (Test\w+)\(`)
	declared := map[string]bool{}
	for _, folder := range []string{"cmd", "internal"} {
		err := fs.WalkDir(project, folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, "_test.go") {
				return err
			}
			source, err := fs.ReadFile(project, path)
			for _, match := range declaration.FindAllSubmatch(source, -1) {
				declared[string(match[1])] = true
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	page, err := fs.ReadFile(project, "docs/admins/hipaa.md")
	if err != nil {
		t.Fatal(err)
	}
	cited := regexp.MustCompile("`(Test\\w+)`").FindAllSubmatch(page, -1)
	if len(cited) == 0 {
		t.Fatal("docs/admins/hipaa.md cites no test")
	}
	for _, match := range cited {
		if !declared[string(match[1])] {
			t.Errorf("docs/admins/hipaa.md cites %s, which does not exist", match[1])
		}
	}
}

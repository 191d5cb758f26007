package main

import (
	"strings"
	"testing"
)

func TestCommandsNameStaffQueuesAndUsers(t *testing.T) {
	i := newInstall(t)
	for _, step := range []struct {
		args []string
		want string
	}{
		{[]string{"name", "staff", "101", "Front desk"}, `101 is now shown as "Front desk".`},
		{[]string{"name", "queue", "101", "Repeats"}, `101 is now shown as "Repeats".`},
		{[]string{"name", "staff", "101", ""}, `101 is now shown as "Extension 101".`},
		{[]string{"name", "list"}, "SHOWN AS"},
		{[]string{"user", "add", "desk@example.org", "--role", "staff", "--password", "a long password", "--name", "Desk one"}, "Added"},
		{[]string{"user", "list"}, "Desk one"},
		{[]string{"user", "change", "desk@example.org", "--name", "Desk two"}, "Changed"},
		{[]string{"user", "list"}, "Desk two"},
	} {
		if got := i.run(step.args...); !strings.Contains(got, step.want) {
			t.Errorf("%q printed %q, want %q", step.args, got, step.want)
		}
	}
}

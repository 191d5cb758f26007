package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAGroupIsSetUpByCommand(t *testing.T) {
	i := newInstall(t)
	file, book := filepath.Join(t.TempDir(), "group.csv"), filepath.Join(t.TempDir(), "group.xlsx")
	const group = "Site;Time zone;Hours;Email;Role\nnorth;Europe/London;always\nnorth;;;desk@example.org;staff\n"
	i.check(os.WriteFile(file, []byte(group+"south;Nowhere;always\n"), 0o600))
	i.mustFail("Row 4", "site", "import", file)
	i.check(os.WriteFile(file, []byte(group), 0o600))
	for _, step := range [][]string{
		{"1 new site, 1 new person", "site", "import", file, "--dry-run"},
		{"/password/", "site", "import", file},
		{"Changed user", "user", "change", "desk@example.org", "--email", "reception@example.org"},
		{"reception@example.org", "site", "export"},
		{"", "site", "export", book},
		{"Applied: 2 unchanged rows", "site", "import", book},
		{"Nothing was changed", "site", "closure", "holidays", "gb"},
		{"Christmas Day", "site", "closure", "holidays", "gb", "--confirm"},
		{"Closures added: 0", "site", "closure", "holidays", "gb", "--confirm", "--site", "north"},
	} {
		if said := i.run(step[1:]...); !strings.Contains(said, step[0]) {
			t.Errorf("%v said %q, without %q", step[1:], said, step[0])
		}
	}
}

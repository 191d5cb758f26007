package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPatientsByCommand(t *testing.T) {
	i := newInstall(t)
	i.open()
	write := func(content string) string {
		path := filepath.Join(t.TempDir(), "file.csv")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	list := write("name,phone\nAda Marsh,3125550171\nBo Vega,3125550172\n")
	i.wantSaid("whose country is not known", "patients", "import", list)
	i.wantSaid("Took 2 patients with 2 phone numbers.", "patients", "import", list, "--region", "US")
	i.run("import", write("started_at,from,to,outcome\n2020-02-16T09:00:00Z,+13125550171,+12025550100,answered\n"))
	i.wantSaid(",Ada Marsh", "export")
	i.wantSaid("Took 1 name off the patient list.", "erase", "+13125550172")
	i.wantSaid("Left out 1 row of patients who have a number that was erased.", "patients", "import", list, "--region", "US")
	i.wantSaid("The patient list is removed.", "patients", "clear")
	i.wantSaid("There was no patient list.", "patients", "clear")
}

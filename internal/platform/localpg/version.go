package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// programsNote names the programs that an upgrade moved to, which may be on no PATH of the service's.
// It is inside the cluster, so that one rename replaces both.
const programsNote = clusterName + "/callvault_programs"

// ProgramsGoneError means that the machine lacks the major version of PostgreSQL that the cluster needs.
type ProgramsGoneError struct {
	Needed int
	Newest int // of those installed; 0 if there is none
	folder string
}

func (e *ProgramsGoneError) Error() string {
	text := fmt.Sprintf("the private database in %s needs PostgreSQL %d, which is not installed; nothing was changed: %s, and Callvault runs as before", e.folder, e.Needed, e.install())
	if e.Newest > e.Needed {
		text += fmt.Sprintf("; `callvault upgrade-database` then moves it to PostgreSQL %d", e.Newest)
	}
	return text
}

func (e *ProgramsGoneError) install() string {
	return fmt.Sprintf("install it (Debian and Ubuntu: `sudo apt-get install postgresql-%d`, from apt.postgresql.org if the system no longer has it; macOS: `brew install postgresql@%[1]d`)", e.Needed)
}

// CureWhileRunning says what to do while the server that those programs started is still up.
func (e *ProgramsGoneError) CureWhileRunning() string {
	if e.Newest > e.Needed {
		return fmt.Sprintf(`Before Callvault or the machine is restarted, run "callvault upgrade-database", which moves the database from PostgreSQL %d to %d. Or %s.`, e.Needed, e.Newest, e.install())
	}
	return fmt.Sprintf("It needs PostgreSQL %d. Before Callvault or the machine is restarted, %s.", e.Needed, e.install())
}

// major is the version of PostgreSQL that wrote the cluster.
func (f folder) major() (int, error) {
	const damaged = "the private database in %s is damaged or its disk is not mounted, and has been left untouched; mount the disk, or move that folder away and run `callvault restore` with the latest backup: %w"
	text, err := os.ReadFile(filepath.Join(f.cluster(), "PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf(damaged, f.cluster(), err)
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return 0, fmt.Errorf(damaged, f.cluster(), fmt.Errorf("read PG_VERSION: %w", err))
	}
	return major, nil
}

// findPrograms returns the folder of programs that can read the cluster. It looks afresh
// each time, since both the cluster and the programs can change under a running process.
func (c *Cluster) findPrograms(ctx context.Context) (string, error) {
	major, err := c.folder.major()
	if err != nil {
		return "", err
	}
	if noted, err := os.ReadFile(c.folder.file(programsNote)); err == nil {
		if in, err := installIn(ctx, c.account, string(noted)); err == nil && in.major == major {
			return in.binDir, nil
		}
	}
	found, err := findInstalls(ctx, c.account, usualPlaces())
	if err != nil && !errors.Is(err, ErrNotInstalled) {
		return "", err
	}
	if i := slices.IndexFunc(found, func(in install) bool { return in.major == major }); i >= 0 {
		return found[i].binDir, nil
	}
	return "", &ProgramsGoneError{Needed: major, Newest: newest(found).major, folder: c.folder.path}
}

// CheckPrograms returns a *ProgramsGoneError if the server could not be started
// again once it stopped. A server that is running does not notice by itself.
func (c *Cluster) CheckPrograms(ctx context.Context) error {
	_, err := c.findPrograms(ctx)
	return err
}

// installIn is the copy of the programs in one folder.
func installIn(ctx context.Context, a account, dir string) (install, error) {
	binDir, ok := realBinDir(dir)
	if !ok {
		return install{}, fmt.Errorf("%s does not hold the programs postgres and initdb", dir)
	}
	major, err := majorOf(ctx, a, binDir)
	return install{binDir: binDir, major: major}, err
}

// newest is the first of the highest version, or zero if there is none.
func newest(found []install) (best install) {
	for _, in := range found {
		if in.major > best.major {
			best = in
		}
	}
	return best
}

func (f folder) notePrograms(binDir string) error {
	note, err := f.open(programsNote, os.O_TRUNC)
	if err != nil {
		return err
	}
	_, err = note.WriteString(binDir)
	return errors.Join(err, note.Sync(), note.Close())
}

package localpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"
)

const oldestMajor = 13

// ErrNotInstalled means that no usable PostgreSQL server was found.
var ErrNotInstalled = errors.New("no PostgreSQL server is installed")

// install is one copy of PostgreSQL's server programs.
type install struct {
	binDir string
	major  int
}

// BinDir returns the folder of the PostgreSQL programs that a new cluster
// would use: the first on PATH, or else the newest in the usual places.
func BinDir() (string, error) {
	a, err := defaultAccount()
	if err != nil {
		return "", err
	}
	found, err := findInstalls(context.Background(), a, usualPlaces())
	if err != nil {
		return "", err
	}
	return found[0].binDir, nil
}

// usualPlaces are patterns for where packagers put the server without adding it to PATH.
func usualPlaces() []string {
	places := []string{
		"/usr/lib/postgresql/*/bin", // Debian, Ubuntu
		"/usr/pgsql-*/bin",          // RHEL, Fedora
		"/usr/lib/postgresql*/bin",  // openSUSE
		"/usr/libexec/postgresql*",  // Alpine
		"/usr/bin",                  // Arch
		"/usr/local/pgsql/bin",      // built from source
		"/opt/homebrew/opt/postgresql*/bin",
		"/usr/local/opt/postgresql*/bin",
		"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
		"/opt/local/lib/postgresql*/bin", // MacPorts
		"/Applications/Postgres.app/Contents/Versions/*/bin",
		"/Library/PostgreSQL/*/bin",
		"/opt/conda/bin",
	}
	if prefix := os.Getenv("CONDA_PREFIX"); prefix != "" {
		places = append(places, filepath.Join(prefix, "bin"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, conda := range []string{"miniforge3", "miniconda3", "anaconda3", "micromamba"} {
			places = append(places, filepath.Join(home, conda, "bin"))
		}
	}
	return places
}

// findInstalls lists the copies that the account can run, best first. The list
// is never empty without an error.
func findInstalls(ctx context.Context, a account, places []string) ([]install, error) {
	seen := map[string]bool{}
	var unusable error
	probe := func(dirs []string) (found []install) {
		for _, dir := range dirs {
			dir, ok := realBinDir(dir)
			if !ok || seen[dir] {
				continue
			}
			seen[dir] = true
			if major, err := majorOf(ctx, a, dir); err != nil {
				unusable = cmp.Or(unusable, err)
			} else {
				found = append(found, install{binDir: dir, major: major})
			}
		}
		return found
	}

	found := probe(filepath.SplitList(os.Getenv("PATH")))
	var elsewhere []install
	for _, pattern := range places {
		dirs, _ := filepath.Glob(pattern) // a malformed pattern simply matches nothing
		elsewhere = append(elsewhere, probe(dirs)...)
	}
	slices.SortStableFunc(elsewhere, func(a, b install) int { return b.major - a.major })
	found = append(found, elsewhere...)

	const cure = "install it (Debian and Ubuntu: `sudo apt-get install postgresql`; macOS: `brew install postgresql@17`), or set DATABASE_URL"
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("look for PostgreSQL: %w", ctx.Err())
	case len(found) > 0:
		return found, nil
	case unusable != nil:
		return nil, fmt.Errorf("%w that Callvault can use (%w); %s", ErrNotInstalled, unusable, cure)
	}
	return nil, fmt.Errorf("%w; %s", ErrNotInstalled, cure)
}

// realBinDir follows links, because a folder on PATH often has links to only
// some of the programs, and pg_dump must match the server.
func realBinDir(dir string) (string, bool) {
	if !filepath.IsAbs(dir) {
		return "", false
	}
	server, err := filepath.EvalSymlinks(filepath.Join(dir, "postgres"))
	if err != nil {
		return "", false
	}
	dir = filepath.Dir(server)
	_, err = os.Stat(filepath.Join(dir, "initdb"))
	return dir, err == nil
}

var versionLine = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// majorOf asks as the account, which passes over a copy that only root can run.
func majorOf(ctx context.Context, a account, binDir string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(binDir, "postgres"), "--version")
	a.applyTo(cmd)
	out, err := cmd.Output()
	if err != nil {
		return 0, fmt.Errorf("user %d cannot run the one in %s: %w", a.uid, binDir, err)
	}
	match := versionLine.FindSubmatch(out)
	if match == nil {
		return 0, fmt.Errorf("the one in %s does not tell its version", binDir)
	}
	major, err := strconv.Atoi(string(match[1]))
	if err != nil || major < oldestMajor {
		return 0, fmt.Errorf("the one in %s is version %s, and %d is the oldest supported", binDir, match[1], oldestMajor)
	}
	return major, nil
}

package providertest_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"callvault/internal/provider/providers"
	"callvault/internal/sim/simulators"
)

// A comment begins a line or follows a space, which the slashes of a URL do not.
var comment = regexp.MustCompile(`(^|\s)(//|-- ).*`)

// borrows lists the packages that read another provider's format: Telnyx's TeXML callbacks are Twilio's,
// and generic's webhooks and the relay's batches are signed as standard's are.
var borrows = map[string][]string{"twilio": {"internal/provider/telnyx"}, "standard": {"internal/provider/generic", "internal/provider/asterisk"}}

func TestAProviderIsNamedOnlyInItsOwnPackagesAndTheLists(t *testing.T) {
	source := sourceFiles(t)
	for _, p := range providers.List {
		info := p.Info()
		allowed := append([]string{packageOf(p), "internal/provider/providers", "internal/sim/simulators"}, borrows[info.Name]...)
		for _, s := range simulators.List {
			if s.Name() == info.Name {
				allowed = append(allowed, packageOf(s))
			}
		}
		// A name such as "standard" is a plain word too, so it counts only as a whole string or an import.
		naming := regexp.MustCompile(`(?i)` + regexp.QuoteMeta(info.Title) + `|["'/]` + info.Name + `["']`)
		for file, text := range source {
			if slices.Contains(allowed, path.Dir(file)) || strings.HasPrefix(file, packageOf(p)+"/") {
				continue
			}
			for n, line := range strings.Split(text, "\n") {
				if naming.MatchString(line) && naming.MatchString(comment.ReplaceAllString(line, "")) {
					t.Errorf("%s:%d names %s; put what it needs in provider.Info", file, n+1, info.Title)
				}
			}
		}
	}
}

// sourceFiles reads what the program is written in, by path.
func sourceFiles(t *testing.T) map[string]string {
	t.Helper()
	files, repository := map[string]string{}, os.DirFS(root)
	for _, folder := range []string{"cmd", "internal", "web", "db/queries"} {
		err := fs.WalkDir(repository, folder, func(file string, _ fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case file == "internal/testkit":
				return fs.SkipDir
			case strings.HasSuffix(file, "_test.go"), strings.HasSuffix(file, "_templ.go"), !slices.Contains([]string{".go", ".templ", ".sql", ".js"}, path.Ext(file)):
				return nil
			}
			text, err := fs.ReadFile(repository, file)
			files[file] = string(text)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}

package pgtest

import (
	"os"
	"path/filepath"
	"testing"

	"callvault/internal/platform/postgres"
)

const pageBytes = 8192

// Page is one page of a private database's files.
type Page struct {
	file   string
	number int64
}

// PageOf finds a page of a table or index, which is given as an SQL expression such as 'events'.
func PageOf(t testing.TB, db postgres.Querier, dataDir, relation string, number int64) Page {
	t.Helper()
	var file string
	if err := db.QueryRow(t.Context(), "SELECT pg_relation_filepath("+relation+")").Scan(&file); err != nil {
		t.Fatal(err)
	}
	return Page{filepath.Join(dataDir, "postgres", "data", file), number}
}

// FlipBit damages the page near its end, where its first row is. PostgreSQL
// must be stopped, or it may go on reading the page from memory.
func (p Page) FlipBit(t testing.TB) {
	t.Helper()
	content, err := os.ReadFile(p.file)
	if err == nil {
		content[(p.number+1)*pageBytes-20] ^= 1
		err = os.WriteFile(p.file, content, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
}

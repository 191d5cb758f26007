package postgres_test

import (
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"callvault/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestCommitsWaitForTheDiskWhateverTheServerPrefers(t *testing.T) {
	url := pgtest.EmptyURL(t)
	before := pgtest.PoolOn(t, url)
	name := pgx.Identifier{before.Config().ConnConfig.Database}.Sanitize()
	if _, err := before.Exec(t.Context(), "ALTER DATABASE "+name+" SET synchronous_commit = off"); err != nil {
		t.Fatal(err)
	}
	var got string
	if err := pgtest.PoolOn(t, url).QueryRow(t.Context(), "SHOW synchronous_commit").Scan(&got); err != nil || got != "on" {
		t.Fatalf("synchronous_commit is %q, error %v", got, err)
	}
}

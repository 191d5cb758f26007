package db

import (
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pressly/goose/v3"
)

// Schema is this release's migrations, oldest first. What they create is ours:
// a new table cannot be forgotten, and another program's are left alone.
type Schema []Migration

// Migration is one step of the schema.
type Migration struct {
	Version int64
	SQL     string
}

// ReadSchema reads the embedded migrations.
func ReadSchema() (Schema, error) {
	files, err := fs.Glob(Migrations, "migrations/*.sql")
	if err != nil {
		return nil, fmt.Errorf("list the migrations: %w", err)
	}
	s := make(Schema, len(files))
	for i, file := range files {
		text, err := fs.ReadFile(Migrations, file)
		if err == nil {
			s[i].Version, err = goose.NumericComponent(path.Base(file))
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", file, err)
		}
		s[i].SQL, _, _ = strings.Cut(string(text), "-- +goose Down")
	}
	return s, nil
}

// Newest is the version of the last migration.
func (s Schema) Newest() int64 { return s[len(s)-1].Version }

var creation = regexp.MustCompile(`(?m)^CREATE (?:UNLOGGED |OR REPLACE )?((?:TABLE|FUNCTION|VIEW|TYPE) \w+)`)

// Objects lists what the migrations create, in order, as in "TABLE events".
func (s Schema) Objects() []string {
	var objects []string
	for _, m := range s {
		for _, match := range creation.FindAllStringSubmatch(m.SQL, -1) {
			if !slices.Contains(objects, match[1]) {
				objects = append(objects, match[1])
			}
		}
	}
	return objects
}

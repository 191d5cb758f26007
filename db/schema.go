// Package db carries the schema into the binary.
package db

import (
	"embed"
	"errors"
	"path"
	"strings"

	"github.com/pressly/goose/v3"
)

// Migrations holds the numbered schema changes. A released one is never edited.
//
//go:embed migrations/*.sql
var Migrations embed.FS

// Migration is one step of the schema.
type Migration struct {
	Version int64
	SQL     string
}

// Schema is this release's migrations, oldest first.
var Schema = readSchema()

// Newest is the version of the last migration.
func Newest() int64 { return Schema[len(Schema)-1].Version }

func readSchema() (schema []Migration) {
	files, _ := Migrations.ReadDir("migrations") // The build fails without it.
	for _, file := range files {
		text, unread := Migrations.ReadFile(path.Join("migrations", file.Name()))
		version, unnumbered := goose.NumericComponent(file.Name())
		if err := errors.Join(unread, unnumbered); err != nil {
			panic("migration " + file.Name() + ": " + err.Error())
		}
		up, _, _ := strings.Cut(string(text), "-- +goose Down")
		schema = append(schema, Migration{version, up})
	}
	return schema
}

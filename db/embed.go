// Package db carries the schema into the binary.
package db

import "embed"

// Migrations holds the numbered schema changes. A released one is never edited.
//
//go:embed migrations/*.sql
var Migrations embed.FS

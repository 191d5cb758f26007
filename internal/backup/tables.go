package backup

import "callvault/db"

// TableNames lists the tables that this release's migrations make, and the one that counts the migrations.
func TableNames() ([]string, error) {
	ours, err := db.ReadSchema()
	return append(named("TABLE", ours.Objects()), "goose_db_version"), err
}

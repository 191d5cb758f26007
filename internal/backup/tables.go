package backup

// TableNames lists the tables that this release's migrations make, and the one that counts the migrations.
func TableNames() ([]string, error) {
	ours, err := readSchema()
	return append(ours.objects("TABLE"), "goose_db_version"), err
}

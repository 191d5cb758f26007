package postgres

import (
	"context"
	"fmt"
)

// CheckMayCreate gives the cure if the database's user may not make tables. Since PostgreSQL 15
// only a database's owner may by default, and a grant on the database does not change that.
// A database that cannot be asked is for its caller to report.
func CheckMayCreate(ctx context.Context, db Querier) error {
	var user, database, schema string
	var may bool
	asked := db.QueryRow(ctx, `
		SELECT quote_ident(current_user), quote_ident(current_database()), quote_ident(nspname),
		       has_schema_privilege(oid, 'CREATE') AND has_schema_privilege(oid, 'USAGE')
		FROM pg_namespace WHERE nspname = coalesce(current_schema(), 'public')`).Scan(&user, &database, &schema, &may) == nil
	if !asked || may {
		return nil
	}
	return fmt.Errorf(`the database user %[1]s may not create tables in schema %[3]s; connect to database %[2]s as its owner or a superuser, `+
		`and run "GRANT USAGE, CREATE ON SCHEMA %[3]s TO %[1]s;" (a grant on the database is not enough)`, user, database, schema)
}

package postgres

import "github.com/jackc/pgx/v5/pgconn"

// IsDamage reports whether PostgreSQL met a damaged table or index.
func IsDamage(err error) bool { return ErrorCode(err) == "XX001" || ErrorCode(err) == "XX002" }

// reportDamage has met called whenever a statement on such a connection fails on damage. met may be nil.
func reportDamage(c *pgconn.Config, met func()) {
	stays := c.OnPgError
	c.OnPgError = func(conn *pgconn.PgConn, err *pgconn.PgError) bool {
		if met != nil && IsDamage(err) {
			met()
		}
		return stays(conn, err)
	}
}

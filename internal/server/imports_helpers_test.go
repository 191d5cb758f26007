package server_test

import "callvault/internal/access/auth"

func init() {
	for _, pattern := range []string{
		"GET /import", "POST /import", "GET /import/{id}", "GET /api/v1/imports", "POST /api/v1/imports", "GET /api/v1/imports/{id}",
		"POST /import/{id}/undo", "POST /api/v1/imports/{id}/undo",
	} {
		leastRoles[pattern] = auth.Admin
	}
	leastRoles["GET /calls.csv"], leastRoles["POST /calls.csv"] = auth.Manager, auth.Manager
}

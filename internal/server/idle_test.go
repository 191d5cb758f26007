package server_test

import "callvault/internal/auth"

func init() {
	leastRoles["GET /idle"], leastRoles["POST /idle"] = auth.Staff, auth.Staff
	for _, pattern := range []string{"GET /locked", "GET /locked/ws", "POST /login/unlock"} {
		leastRoles[pattern] = public
	}
}

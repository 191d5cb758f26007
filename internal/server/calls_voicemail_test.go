package server_test

import "callvault/internal/access/auth"

func init() {
	for _, part := range []string{"", "/audio", "/transcript"} {
		leastRoles["GET /calls/{id}/voicemail"+part] = auth.Staff
	}
	mustShowOtherSites = append(mustShowOtherSites, "GET /calls/{id}/voicemail", "GET /calls/{id}/voicemail/transcript")
}

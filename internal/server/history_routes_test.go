package server_test

import "callvault/internal/auth"

func init() { leastRoles["POST /calls"] = auth.Staff }

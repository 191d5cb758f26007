package trust

import (
	"context"
	"time"

	"callvault/internal/access/sso"
	"callvault/internal/platform/postgres"
)

// SingleSignOn is the code for an identity provider that confirms nobody. No figure depends on it, so it raises no banner.
const SingleSignOn Code = "sso"

// SignOnSecret is the code for its client secret being about to expire.
const SignOnSecret Code = "sso_secret"

func singleSignOnReasons(ctx context.Context, q postgres.Querier, now time.Time) []Reason {
	trouble, _ := sso.LastingTrouble(ctx, q, now) // A database that cannot be read is a reason of its own.
	lastDay, _ := sso.SecretExpires(ctx, q)
	reasons := SecretReasons(SignOnSecret, lastDay, "for single sign-on",
		"add a client secret at the identity provider, then enter it and its date under Settings, Single sign-on", now)
	if trouble == "" {
		return reasons
	}
	return append(reasons, Reason{
		Code: SingleSignOn, Since: now, Message: "Single sign-on keeps failing, and the people who use it are signed out within the hour.",
		Remedy: "The last check failed: " + trouble + `. If you cannot sign in, run "callvault sso recover" on the server.`,
	})
}

package e2e

import (
	"slices"
	"testing"

	"callvault/internal/insight/trust"
	"callvault/internal/testkit/apptest"
)

// soundVerdict is the first verdict from now on in which the instance does not doubt itself. On a busy
// machine it rightly does so for a moment, when a commit, a self-test or the check itself was slow.
func soundVerdict(t *testing.T, a *apptest.App) (v trust.Verdict) {
	t.Helper()
	asked := a.Config.Now()
	apptest.Eventually(t, "the instance to be sound", func() bool {
		v = a.Trust.Check(t.Context())
		return !v.At.Before(asked) && !slices.ContainsFunc(v.Reasons, func(r trust.Reason) bool { return r.Code == trust.Database || r.Code == trust.Unproven })
	})
	return v
}

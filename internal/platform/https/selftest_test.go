package https_test

import (
	"path/filepath"
	"testing"

	"callvault/internal/app"
	"callvault/internal/platform/https"
	"callvault/internal/testkit/apptest"
)

func TestTheSelfTestGoesThroughHTTPS(t *testing.T) {
	dir := t.TempDir()
	files := https.Config{CertFile: filepath.Join(dir, "cert.pem"), KeyFile: filepath.Join(dir, "key.pem")}
	selfSign(t, files.CertFile, files.KeyFile)
	a := apptest.Start(t, func(c *app.Config) { c.HTTPS, c.PublicURL = files, "https://"+name })
	apptest.Eventually(t, "a self-test to pass", func() bool { return a.Trust.Self.Proof().Passed })
}

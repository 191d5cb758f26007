package https

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"path/filepath"
	"strconv"

	"github.com/caddyserver/certmagic"
	"github.com/mholt/acmez/v3"
	"go.uber.org/zap"
)

// automatic has certmagic order, store and renew the certificate. The name is
// proved on the HTTPS port itself (tls-alpn-01), so port 80 can stay shut.
type automatic struct {
	config        Config
	name, dataDir string
	log           *slog.Logger

	cache *certmagic.Cache
	magic *certmagic.Config
	// stored is the result of looking for the certificate on disk.
	stored error
}

func (a *automatic) Listen(plain net.Listener) net.Listener {
	quiet := zap.NewNop() // report tells the operator what matters.
	a.cache = certmagic.NewCache(certmagic.CacheOptions{
		GetConfigForCert:   func(certmagic.Certificate) (*certmagic.Config, error) { return a.magic, nil },
		RenewCheckInterval: a.config.RenewCheck, Logger: quiet,
	})
	a.magic = certmagic.New(a.cache, certmagic.Config{
		Storage: &certmagic.FileStorage{Path: filepath.Join(a.dataDir, "certificates")},
		// A balancer's health check may come with no name, or with another.
		DefaultServerName: a.name, FallbackServerName: a.name,
		OCSP: certmagic.OCSPConfig{DisableStapling: true}, OnEvent: a.report, Logger: quiet,
	})
	// Finding our own address taken, certmagic leaves the challenge to us and opens no port.
	host, portText, _ := net.SplitHostPort(plain.Addr().String())
	port, _ := strconv.Atoi(portText)
	a.magic.Issuers = []certmagic.Issuer{certmagic.NewACMEIssuer(a.magic, certmagic.ACMEIssuer{
		CA: a.config.Authority, TrustedRoots: a.config.AuthorityRoots, Email: a.config.Email, Agreed: true,
		DisableHTTPChallenge: true, ListenHost: host, AltTLSALPNPort: port, Logger: quiet,
	})}
	// Read before the first handshake, so that a webhook right after a restart is not turned away.
	_, a.stored = a.magic.CacheManagedCertificate(context.Background(), a.name)
	return listenTLS(plain, a.magic.GetCertificate, acmez.ACMETLS1Protocol)
}

func (a *automatic) Run(ctx context.Context, _ Sleep) {
	defer a.cache.Stop()
	err := a.stored
	switch {
	case err == nil:
		// It may have run out while the machine was off.
		err = a.cache.RenewManagedCertificates(ctx)
	case errors.Is(err, fs.ErrNotExist):
		a.log.Info("ordering a certificate", "name", a.name)
		err = a.magic.ManageAsync(ctx, []string{a.name})
	}
	if err != nil {
		a.log.Error("cannot use the stored certificate; remove this folder and restart to have a new one ordered",
			"folder", filepath.Join(a.dataDir, "certificates"), "error", err)
	}
	<-ctx.Done()
}

func (a *automatic) report(ctx context.Context, event string, data map[string]any) error {
	stopping := ctx.Err() != nil
	switch {
	case event == "cert_obtained":
		a.log.Info("got a certificate", "name", a.name, "renewal", data["renewal"])
	case event == "cert_failed" && !stopping:
		a.log.Error("cannot get a certificate, and will try again; check that the name leads to this machine, that port 443 is open to the internet, and that the authority can be reached",
			"name", a.name, "error", data["error"])
	}
	return nil //nolint:nilerr // An error here would make certmagic abandon its work.
}

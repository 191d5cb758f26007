package https

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"
	"time"
)

// lookEvery is how soon renewed files are in use.
const lookEvery = 10 * time.Second

// files serves the operator's own certificate.
type files struct {
	config  Config
	log     *slog.Logger
	current atomic.Pointer[tls.Certificate]
}

func newFiles(c Config, name string, log *slog.Logger) (Certificates, error) {
	f := &files{config: c, log: log}
	if err := f.read(); err != nil {
		return nil, err
	}
	// Only a warning: a balancer in front may know this machine by another name.
	if err := f.current.Load().Leaf.VerifyHostname(name); err != nil {
		log.Warn("the certificate is not for the name in CALLVAULT_PUBLIC_URL", "error", err)
	}
	return f, nil
}

func (f *files) read() error {
	cert, err := tls.LoadX509KeyPair(f.config.CertFile, f.config.KeyFile)
	if err != nil {
		return fmt.Errorf("CALLVAULT_TLS_CERT and CALLVAULT_TLS_KEY must name a PEM certificate and its key that this account can read: %w", err)
	}
	if old := f.current.Swap(&cert); old == nil || !old.Leaf.Equal(cert.Leaf) {
		f.log.Info("serving a certificate", "names", cert.Leaf.DNSNames, "expires", cert.Leaf.NotAfter)
	}
	return nil
}

func (f *files) Listen(plain net.Listener) net.Listener {
	return listenTLS(plain, func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return f.current.Load(), nil })
}

func (f *files) Run(ctx context.Context, sleep Sleep) {
	for failing := false; sleep(ctx, lookEvery); {
		err := f.read()
		if err != nil && !failing {
			f.log.Error("cannot read the files again, so the last good certificate stays in use", "error", err)
		}
		failing = err != nil
	}
}
